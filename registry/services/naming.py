"""Finds the batch that a row of measurements names, registering it if the row brings a structure."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import tee

from core.errors import Refusal, attempted
from core.parallel import batched, parallel_map
from core.tables.parsing import BATCH_ROWS
from core.tables.rows import Row
from registry.chemistry import identifiers, parents, submissions, substances
from registry.chemistry.submissions import Submission
from registry.models import Batch, Compound
from registry.services import lookup, recognising, registration

COLUMNS = (submissions.COMPOUND, submissions.NAME, submissions.IUPAC, submissions.CAS, *submissions.STRUCTURE_COLUMNS)
# `CO` or `NO` in a column of names is more likely a slip than a molecule.
SHORTEST_BARE_SMILES = 4


def names_any(row: Row) -> bool:
    return any(row.given(column.name) for column in COLUMNS)


def _key(row: Row) -> tuple[str, ...]:
    return *(row.text(column.name) for column in COLUMNS), row.text("lot")


def _drawing(rows: Iterable[Row]) -> dict[tuple[str, ...], Row]:
    """One row for each plain structure that these bring."""
    return {
        _key(row): row
        for row in rows
        if submissions.structure_column(row) and not identifiers.CODE.fullmatch(row.text("compound"))
    }


class BatchFinder:
    """Remembers its answers, since a file names the same few compounds again and again."""

    def __init__(self) -> None:
        self._answers: dict[tuple[str, ...], Batch | Refusal] = {}
        self._remarks: list[str] = []
        self._first_remarks: dict[tuple[str, ...], tuple[str, ...]] = {}
        # By the number of the row.
        self._read_ahead: dict[int, Submission | Refusal] = {}
        self._compound = cache(lambda key: Compound.objects.get(id=key))

    def take_remarks(self) -> list[str]:
        """What was amiss with the side fields of the rows since the last call."""
        remarks, self._remarks = self._remarks, []
        return remarks

    def reading_ahead(self, rows: Iterable[Row]) -> Iterator[Row]:
        """The same rows. Meanwhile other processes read the structures that `prepare` is going to need."""
        ours, theirs = tee(batched(rows, BATCH_ROWS))
        unknown = ([row for key, row in _drawing(batch).items() if key not in self._answers] for batch in theirs)
        for batch, read in zip(ours, parallel_map(submissions.by_number, unknown), strict=True):
            self._read_ahead = read
            yield from batch

    def prepare(self, rows: Sequence[Row]) -> None:
        """Does for many rows at once what `find` would do for each that brings a plain structure."""
        read = {
            key: self._read_ahead.get(row.number) or attempted(submissions.from_row, row)
            for key, row in _drawing(rows).items()
            if key not in self._answers
        }
        if not (drawn := {key: replace(one, extra={}) for key, one in read.items() if isinstance(one, Submission)}):
            return
        handed_in = recognising.as_corrected(list(drawn.values()), recognising.batches_by_row(list(drawn.values())))
        known = registration.find([one.substance.parent for one in handed_in])
        bottles = defaultdict(list)
        for batch in Batch.objects.filter(compound__in=filter(None, known)).select_related("compound").order_by("id"):
            bottles[batch.compound_id].append(batch)
        new, claimed, names = {}, set[str](), []
        for key, one, compound_id in zip(drawn, handed_in, known, strict=True):
            if bottle := _first_of_form(bottles[compound_id or 0], one):
                self._answers[key], self._first_remarks[key] = bottle, one.remarks
                names.append(registration.Names(bottle.compound_id, one.names, bottle.form))
            # A second row of a compound that is new may mean the first one's bottle, and is left to `find`.
            elif claimed.isdisjoint(one.substance.parent.keys.all):
                claimed.update(one.substance.parent.keys.all)
                new[key], self._first_remarks[key] = one, one.remarks
        registration.add_names(names, [one.compound_id for one in names])
        ids = [done.batch_id for done in registration.register_for_measurements(list(new.values()))] if new else []
        stored = Batch.objects.select_related("compound").in_bulk(ids)
        self._answers |= {key: stored[batch_id] for key, batch_id in zip(new, ids, strict=True)}

    def find(self, row: Row) -> Batch:
        self._remarks += self._first_remarks.pop(key := _key(row), ())
        if key not in self._answers:
            try:
                found = _named(row)
                if isinstance(found, Submission):
                    self._remarks += found.remarks
                    found = _register(found)
                self._answers[key] = found
            except Refusal as refusal:
                self._answers[key] = refusal
        if isinstance(answer := self._answers[key], Refusal):
            raise answer.with_traceback(None)
        return answer

    def solute(self, row: Row) -> tuple[Compound, str]:
        """The compound and its salt, for a row that needs no bottle."""
        if known := self._exported(row):
            return self._compound(known), ""
        try:
            found = self.find(row)
        except lookup.NoSuchBottle as missing:
            return missing.compound, missing.salt
        return found.compound, parents.salt_of(found.form)

    def _exported(self, row: Row) -> int | None:
        """An export gives the compound's id and its parent, of which there may be no bottle."""
        if (code := identifiers.CODE.fullmatch(row.text("compound"))) and submissions.structure_column(row):
            one = _as_registered(row)
            (known,) = registration.find([one.substance.parent])
            self._remarks += one.remarks if one.drawn_as else ()
            return known if (known == int(code[1]) or one.drawn_as) and not one.substance.form else None
        return None


def describe(row: Row) -> tuple[str, float | None]:
    """For a preview: what the row names, and its grams per mole of parent if known. Nothing is registered."""
    try:
        found = _named(row)
    except lookup.NoSuchBottle as missing:
        return f"{missing.compound} ({missing.salt})", None
    if isinstance(found, Submission):
        found = _on_shelf(found) or found
    if isinstance(found, Batch):
        return str(found), found.grams_per_mole
    drawn = found.substance
    return f"New: {found.label or drawn.smiles}", (drawn.formula_weight or 0) / drawn.parents_per_formula


def _as_registered(row: Row) -> Submission:
    one = replace(submissions.from_row(row), extra={})
    return recognising.as_corrected([one], recognising.batches_by_row([one]))[0]


def _named(row: Row) -> Batch | Submission:
    """A registered batch, or the structure that the row brings."""
    lot = row.given("lot")
    if submissions.structure_column(row):
        return _as_registered(row)
    texts = [text for name in ("compound", "cas", "name", "iupac") if (text := row.given(name))]
    if not texts:
        raise Refusal("The row names no compound.")
    code = identifiers.CODE.fullmatch(texts[0])
    if (
        code
        and row.given("grams_per_litre")
        and row.given("name")
        and int(code[1]) not in lookup.by_name(row.given("name"))
    ):
        texts = texts[1:]  # another lab's export, whose ids mean nothing here
    refusals = []
    for text in texts:
        try:
            return lookup.batch(text, lot=lot)
        except Refusal as refusal:
            refusals.append(refusal)
    if len(texts[0]) >= SHORTEST_BARE_SMILES and not lookup.by_name(texts[0]):
        try:
            substance = substances.analyse(texts[0])
        except Refusal:
            raise refusals[0] from None
        return Submission(substance, submissions.tidy_names([row.given("name")]), lot=lot)
    raise refusals[0]


def _on_shelf(submission: Submission) -> Batch | None:
    """Any bottle of this form will do."""
    (known,) = registration.find([submission.substance.parent])
    return _first_of_form(Batch.objects.filter(compound=known or 0).order_by("id"), submission)


def _first_of_form(batches: Iterable[Batch], submission: Submission) -> Batch | None:
    form, lot = submission.substance.form, submission.lot.casefold()
    return next((one for one in batches if one.form == form and lot in ("", one.lot.casefold())), None)


def _register(submission: Submission) -> Batch:
    if batch := _on_shelf(submission):
        names = registration.Names(batch.compound_id, submission.names, batch.form)
        registration.add_names([names], [batch.compound_id])
        return batch
    return Batch.objects.get(id=registration.register_for_measurements([submission])[0].batch_id)
