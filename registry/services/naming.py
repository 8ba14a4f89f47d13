"""Finds the batch that a row of measurements names, registering it if the row brings a structure."""

from core.errors import Refusal
from core.tables.rows import Row
from registry.chemistry import identifiers, parents, submissions, substances
from registry.chemistry.submissions import Submission
from registry.models import Batch
from registry.services import lookup, registration

COLUMNS = (submissions.COMPOUND, submissions.NAME, submissions.IUPAC, submissions.CAS, *submissions.STRUCTURE_COLUMNS)
# `CO` or `NO` in a column of names is more likely a slip than a molecule.
SHORTEST_BARE_SMILES = 4


def names_any(row: Row) -> bool:
    return any(row.given(column.name) for column in COLUMNS)


class BatchFinder:
    """Remembers its answers, since a file names the same few compounds again and again."""

    def __init__(self) -> None:
        self._answers: dict[tuple[str, ...], Batch | Refusal] = {}

    def find(self, row: Row) -> Batch:
        key = (*(row.text(column.name) for column in COLUMNS), row.text("lot"))
        if key not in self._answers:
            try:
                self._answers[key] = _find(row)
            except Refusal as refusal:
                self._answers[key] = refusal
        if isinstance(answer := self._answers[key], Refusal):
            raise answer.with_traceback(None)
        return answer

    def solute(self, row: Row) -> tuple[int, str]:
        """The compound's id and its salt, for a row that needs no bottle."""
        try:
            found = self.find(row)
        except lookup.NoSuchBottle as missing:
            return missing.compound.id, missing.salt
        return found.compound_id, parents.salt_of(found.form)


def _find(row: Row) -> Batch:
    lot = row.given("lot")
    if submissions.structure_column(row):
        cas = row.given("cas") and identifiers.cas_number(row.text("cas"))
        return _register(Submission(submissions.substance_of(row), submissions.names_of(row), cas, lot=lot))
    texts = [text for name in ("compound", "cas", "name", "iupac") if (text := row.given(name))]
    if not texts:
        raise Refusal("The row names no compound.")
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
        return _register(Submission(substance, submissions.tidy_names([row.given("name")]), lot=lot))
    raise refusals[0]


def _register(submission: Submission) -> Batch:
    """A bottle of this form that is on the shelf already will do."""
    (known,) = registration.find([submission.substance.parent])
    same_form = Batch.objects.filter(compound=known or 0, form=submission.substance.form).order_by("id")
    if submission.lot:
        same_form = same_form.filter(lot__iexact=submission.lot)
    if batch := same_form.first():
        registration.add_names(
            [registration.Names(batch.compound_id, submission.names, batch.form)], [batch.compound_id]
        )
        return batch
    return Batch.objects.get(id=registration.register_all([submission])[0].batch_id)
