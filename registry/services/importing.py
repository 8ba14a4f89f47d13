from collections.abc import Iterator, Sequence
from typing import Any

from django import forms
from django.db import connection
from django.db.models import Q

from core import imports, locks
from core.errors import Refusal, attempted
from core.imports import RowOutcome, Status
from core.imports.undoing import RULES
from core.tables.reading import Wanted
from core.tables.rows import Layout, Row
from core.tables.source import Source
from core.tables.table import Table
from registry.chemistry import identifiers, submissions
from registry.chemistry.files import read_structures
from registry.chemistry.submissions import Submission
from registry.models import Batch, Catalogue, CatalogueEntry, Compound, Reaction, ReactionStructure, Structure, Synonym
from registry.services import completing, recognising, registration

ANALYSE_AFTER_ROWS = 2000

RULES.own += [Compound, Batch, Synonym, CatalogueEntry, Reaction]
RULES.shared += [Catalogue]
RULES.extended += [Compound, Batch, Reaction]
RULES.derived |= {Structure: Q(), ReactionStructure: Q()}
RULES.details += [Synonym]
RULES.named_by |= {CatalogueEntry: "catalogue"}


@imports.register
class CompoundImporter(imports.Importer[Submission]):
    kind = "compounds"
    permission = "registry.add_compound"
    columns = submissions.COLUMNS
    sheets_told_apart_by = None
    all_or_nothing = False
    parse = staticmethod(submissions.from_row)
    on_all_cores = True

    class Options(forms.Form):
        catalogue = forms.CharField(
            required=False, max_length=200, help_text="List the compounds in this catalogue, which may be new."
        )
        without_structure = forms.BooleanField(
            required=False, help_text="Register a row that has only a name as a polymer, an extract or a product."
        )

    def __init__(self, options: dict[str, Any]) -> None:
        super().__init__(options)
        self.written = 0
        self.needs = [[*(column.name for column in submissions.STRUCTURE_COLUMNS), "name", "compound", "iupac", "cas"]]

    def read(self, source: Source, wanted: Wanted) -> Table:
        return read_structures(source, wanted)

    def plan(self, first_rows: Sequence[Row]) -> list[str]:
        if not (name := self.options["catalogue"]):
            return ["The compounds are registered, and listed in no catalogue."]
        known = Catalogue.objects.filter(name__iexact=name).first()
        return [f"Extends the catalogue {known}." if known else f"Creates the catalogue {name}."]

    def _checked(self, one: Submission) -> Submission:
        if not one.substance.smiles:
            if not (one.has_no_structure or self.options["without_structure"]):
                return completing.with_structure(one)
            recognising.check_name(one)
        return one

    def as_stored(self, row: Row, parsed: Submission) -> dict[str, Any]:
        corrected = recognising.as_corrected([self._checked(parsed)], recognising.batches_by_row([parsed]))
        (one,) = recognising.by_names(corrected)
        (known,) = registration.find([one.substance.parent])
        return {
            "Compound": identifiers.code(known) if known else "New",
            "Names": " | ".join(one.names[:3]),
            "Parent": one.substance.parent.smiles or "No structure",
            "Form": one.substance.form,
            "CAS number": one.cas,
            "Supplier": one.supplier,
            "Catalogue number": one.supplier_code,
            "Lot": one.lot,
            "Purity (%)": one.purity_percent,
            "Other columns": one.extra,
            "Remarks": " ".join(one.remarks),
        }

    def about_unused(self, layout: Layout, table: Table) -> str:
        return ""  # a supplier's own columns are what one expects

    def write(self, batch: Sequence[tuple[Row, Submission]]) -> Iterator[RowOutcome]:
        checked = [attempted(self._checked, one) for _, one in batch]
        good, catalogue = [one for one in checked if isinstance(one, Submission)], None
        if good and (name := self.options["catalogue"]):
            locks.new_compounds()
            catalogue, _ = Catalogue.objects.get_or_create(name__iexact=name, defaults={"name": name})
        self.written += len(good)
        registrations = registration.register_all(good, catalogue)
        if catalogue:
            completing.add_missing_names(
                done.compound_id for one, done in zip(good, registrations, strict=True) if not one.names
            )
        registered = iter(registrations)
        for one in checked:
            if isinstance(one, Refusal):
                yield RowOutcome(Status.REJECTED, str(one))
                continue
            done = next(registered)
            status = Status.NEW if done.is_new else Status.EXISTING
            yield RowOutcome(status, done.remark, identifiers.code(done.compound_id))

    def finish(self) -> list[str]:
        if self.written >= ANALYSE_AFTER_ROWS:
            # The first search after a large import must not be planned for empty tables.
            tables = ", ".join(model._meta.db_table for model in (Compound, Structure, Batch, Synonym, CatalogueEntry))
            with connection.cursor() as cursor:
                cursor.execute(f"ANALYZE {tables}")
        return []
