from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from django.core.files import File
from django.db import transaction

from core import files, jobs
from core.errors import Refusal
from core.imports.importer import IMPORTERS, Importer, RowOutcome, Status
from core.imports.report import Report
from core.models import Import, Job
from core.progress import Progress
from core.tables.columns import match
from core.tables.parsing import parse_rows
from core.tables.reading import Source
from core.tables.rows import Row, rows

PREVIEW_ROWS = 20
SHORT_JOB_BYTES = 200_000


@transaction.atomic
def upload(*, kind: str, file: File, options: dict[str, Any]) -> Import:
    """Keeps the file. Nothing is loaded until `start`."""
    files.check_size(file.size)
    options = IMPORTERS[kind](options).options
    return Import.objects.create(kind=kind, file=files.store(file.name or "upload", file), options=options)


@dataclass
class Preview:
    headings: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    rows: list[tuple[Row, str]] = field(default_factory=list)
    problem: str = ""


def preview(upload: Import, *, columns: Mapping[str, str]) -> Preview:
    """How the file's first rows would be read, and what is wrong with them."""
    importer = IMPORTERS[upload.kind](upload.options)
    seen = Preview()
    with files.on_disk(upload.file) as path:
        try:
            table = importer.read(Source(path, upload.file.name))
            seen.headings = table.headings
            # The plain guesses first, so that they are there to correct even if a heading is refused.
            unguarded = [replace(column, guarded=False) for column in importer.columns]
            seen.columns = {name: found.heading for name, found in match(unguarded, table.headings, columns).items()}
            layout = importer.layout(table, columns)
            seen.columns = {name: found.heading for name, found in layout.matches.items()}
            importer.check(layout)
            for batch in parse_rows(importer.parse, islice(rows(table, layout), PREVIEW_ROWS)):
                seen.rows = [(row, str(answer) if isinstance(answer, Refusal) else "") for row, answer in batch]
        except Refusal as refusal:
            seen.problem = str(refusal)
    return seen


@transaction.atomic
def start(upload: Import, *, columns: Mapping[str, str] | None = None, partial: bool = False) -> Job:
    upload = Import.objects.select_for_update().get(id=upload.id)
    if upload.loaded or (upload.job and not upload.job.finished):
        raise Refusal("This file is already loaded, or being loaded.")
    upload.columns = upload.columns if columns is None else dict(columns)
    upload.partial = partial
    kind = import_small_file if upload.file.size < SHORT_JOB_BYTES else import_large_file
    upload.job = jobs.enqueue(kind, title=f"Import {upload.kind} from {upload}", import_id=upload.id)
    upload.save()
    return upload.job


@jobs.kind("import_small_file", "Import a file", None, jobs.Queue.SHORT)
def import_small_file(progress: Progress, *, import_id: int) -> jobs.Finish:
    return _load(progress, Import.objects.get(id=import_id))


@jobs.kind("import_large_file", "Import a file", None)
def import_large_file(progress: Progress, *, import_id: int) -> jobs.Finish:
    return _load(progress, Import.objects.get(id=import_id))


def _load(progress: Progress, upload: Import) -> jobs.Finish:
    if IMPORTERS[upload.kind].all_or_nothing:
        # In the transaction that ends the job, so that one which is cancelled or killed has loaded nothing.
        return lambda: _write(progress, upload)()
    return _write(progress, upload)


def _write(progress: Progress, upload: Import) -> jobs.Finish:
    importer = IMPORTERS[upload.kind](upload.options)
    with files.on_disk(upload.file) as path:
        progress.part(0, 0.02, "Reading the file")
        table = importer.read(Source(path, upload.file.name))
        layout = importer.layout(table, upload.columns)
        importer.check(layout)
        # Reading to the end first finds a damaged file before anything is written.
        total = sum(1 for _ in table.records())
        if not total:
            raise Refusal(f"{upload} has no rows below its header.")
        report = Report(table.headings)
        loading = progress.part(0.02, 1, f"Loading {total:,} rows")
        # Otherwise each batch is stored as it comes, and a job that is taken up again finds it existing.
        with transaction.atomic() if importer.all_or_nothing else nullcontext():
            for row, outcome in _outcomes(importer, rows(table, layout)):
                report.add(row, outcome)
                if row.number % 100 == 1:
                    loading(row.number / total)
            upload.loaded = upload.partial or not (importer.all_or_nothing and report.first_error)
            if upload.loaded:
                remarks = importer.finish()
            else:
                transaction.set_rollback(True)
                report.mark_not_loaded()

    unused = [] if importer.takes_other_columns else layout.others(table.headings)

    def finish() -> jobs.Outcome:
        report.store(upload)
        counts = ", ".join(f"{count:,} {status}" for status, count in sorted(report.counts.items()))
        if upload.loaded:
            ignored = [f"Columns that were not used: {', '.join(unused[:20])}."] if unused else []
            return jobs.Outcome("\n".join([f"Rows: {counts}.", *ignored, *remarks]), upload)
        return jobs.Outcome(f"Nothing was loaded ({counts}). {report.first_error}", upload)

    return finish


def _outcomes(importer: Importer[Any], source: Iterator[Row]) -> Iterator[tuple[Row, RowOutcome]]:
    for batch in parse_rows(importer.parse, source, on_all_cores=importer.on_all_cores):
        good = [(row, parsed) for row, parsed in batch if not isinstance(parsed, Refusal)]
        with transaction.atomic(savepoint=False):
            written = iter(list(importer.write(good)))
        for row, parsed in batch:
            yield row, RowOutcome(Status.REJECTED, str(parsed)) if isinstance(parsed, Refusal) else next(written)
