from collections.abc import Iterator, Sequence
from typing import Any

from django import forms
from django.db import connection

from core import imports, locks
from core.imports import RowOutcome, Status
from core.tables.reading import Source, Table
from core.tables.rows import Row
from registry.chemistry import identifiers, submissions
from registry.chemistry.files import read_structures
from registry.chemistry.submissions import Submission
from registry.models import Batch, Catalogue, CatalogueEntry, Compound, Structure, Synonym
from registry.services import registration

ANALYSE_AFTER_ROWS = 2000


@imports.register
class CompoundImporter(imports.Importer[Submission]):
    kind = "compounds"
    permission = "registry.add_compound"
    columns = submissions.COLUMNS
    one_of = [column.name for column in submissions.STRUCTURE_COLUMNS]
    all_or_nothing = False
    parse = staticmethod(submissions.from_row)
    on_all_cores = True

    class Options(forms.Form):
        catalogue = forms.CharField(
            required=False, max_length=200, help_text="List the compounds in this catalogue, which may be new."
        )

    def __init__(self, options: dict[str, Any]) -> None:
        super().__init__(options)
        self.written = 0

    def read(self, source: Source) -> Table:
        return read_structures(source, self.columns)

    def write(self, batch: Sequence[tuple[Row, Submission]]) -> Iterator[RowOutcome]:
        catalogue = None
        if batch and (name := self.options["catalogue"]):
            locks.registration()
            catalogue, _ = Catalogue.objects.get_or_create(name__iexact=name, defaults={"name": name})
        self.written += len(batch)
        for done in registration.register_all([submission for _, submission in batch], catalogue):
            status = Status.NEW if done.is_new else Status.EXISTING
            yield RowOutcome(status, done.remark, identifiers.code(done.compound_id))

    def finish(self) -> list[str]:
        if self.written >= ANALYSE_AFTER_ROWS:
            # The first search after a large import must not be planned for empty tables.
            tables = ", ".join(model._meta.db_table for model in (Compound, Structure, Batch, Synonym, CatalogueEntry))
            with connection.cursor() as cursor:
                cursor.execute(f"ANALYZE {tables}")
        return []
