"""Keeps an uploaded file, and loads it as a job."""

from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

from django.core.files import File
from django.db import transaction

from core import files, jobs
from core.errors import Refusal
from core.imports import undoing
from core.imports.importer import IMPORTERS, Importer, RowOutcome, Status
from core.imports.opening import open_table
from core.imports.report import RowLog
from core.jobs.runner import Superseded
from core.models import Import, Job
from core.progress import Progress
from core.tables import limits
from core.tables.choices import Choices, require_none
from core.tables.parsing import parse_rows
from core.tables.rows import Row, first_rows, rows
from core.tables.source import Source
from core.tables.table import Table

SHORT_JOB_BYTES = 200_000
USUAL_COMPRESSION = 20


@transaction.atomic
def upload(*, kind: str, file: File, options: dict[str, Any]) -> Import:
    """Keeps the file. Nothing is loaded until `start`."""
    files.check_size(file.size)
    options = IMPORTERS[kind](options).options
    return Import.objects.create(kind=kind, file=files.store(file.name or "upload", file), options=options)


@transaction.atomic
def start(
    upload: Import, *, choices: Choices | None = None, options: dict[str, Any] | None = None, partial: bool = False
) -> Job:
    """A file that was undone loads as a new import."""
    upload = Import.objects.select_for_update().get(id=upload.id)
    if not upload.may_start:
        raise Refusal("This file is already loaded, or being loaded.")
    if upload.undone_at:
        upload = Import.objects.create(
            kind=upload.kind, file=upload.file, options=upload.options, columns=upload.columns, choices=upload.choices
        )
    upload.chosen, upload.partial = choices or upload.chosen, partial
    upload.options = upload.options if options is None else IMPORTERS[upload.kind](options).options
    size = upload.file.size * (USUAL_COMPRESSION if upload.file.name.lower().endswith(".gz") else 1)
    kind = import_small_file if size < SHORT_JOB_BYTES else import_large_file
    upload.job = jobs.enqueue(kind, title=f"Import {upload.kind} from {upload}", import_id=upload.id)
    upload.save()
    return upload.job


def _load(progress: Progress, *, import_id: int) -> jobs.Finish:
    upload, job = Import.objects.get(id=import_id), jobs.current_job()
    if upload.undone_at or upload.loaded or (job and upload.job_id != job.id):
        raise Refusal("This import has since been started anew, or undone: see its page.")
    if IMPORTERS[upload.kind].all_or_nothing:
        # In the transaction that ends the job, so that one which is cancelled or killed has loaded nothing.
        return lambda: _write(progress, upload)()
    try:
        return _write(progress, upload)
    except Superseded:
        upload.refresh_from_db()
        Job.objects.filter(id=upload.job_id or 0, state=Job.State.CANCELLED).update(
            message=f"Cancelled. {kept(upload)}"
        )
        raise
    except Refusal as refusal:
        upload.refresh_from_db()
        raise Refusal(f"{refusal} {kept(upload)}" if upload.made else str(refusal)) from None


import_small_file = jobs.kind("import_small_file", "Import a file", None, jobs.Queue.SHORT)(_load)
import_large_file = jobs.kind("import_large_file", "Import a file", None)(_load)


def kept(upload: Import) -> str:
    """What an import that did not end has left in the lab."""
    if summary := undoing.summary(upload):
        return f"It kept what its first {sum(upload.counts.values()):,} rows made: {summary}. That can be undone."
    return "Nothing was kept."


def _write(progress: Progress, upload: Import) -> jobs.Finish:
    importer = IMPORTERS[upload.kind](upload.options)
    with files.on_disk(upload.file) as path:
        reading, total = progress.part(0, 0.02, "Reading the file"), 0

        def carry_on() -> None:
            if not total:  # once the rows are counted, each batch reports
                reading(0)

        opened = open_table(importer, Source(path, upload.file.name, upload.chosen, carry_on))
        table = opened.table
        layout = importer.layout(table, opened.choices)
        require_none(layout.doubts)
        importer.check(layout)
        require_none(importer.doubts(first_rows(table, layout)))
        total = _count(table, upload)
        report = RowLog(table.headings)
        loading = progress.part(0.02, 1, f"Loading {total:,} rows")
        # Otherwise each batch is stored as it comes, and a job that is taken up again finds it existing.
        with transaction.atomic() if importer.all_or_nothing else nullcontext(), undoing.recording(upload):
            for last in _write_batches(importer, upload, rows(table, layout), report):
                loading(last / total)
            upload.loaded = upload.partial or not (importer.all_or_nothing and report.first_error)
            if upload.loaded:
                remarks = [opened.remark, *table.remarks, importer.about_unused(layout, table), *importer.finish()]
                upload.chosen, upload.headings = opened.choices, table.headings
            else:
                transaction.set_rollback(True)
                report.mark_not_loaded()
                upload.made = {}

    def finish() -> jobs.Outcome:
        report.store(upload)
        counts = ", ".join(f"{count:,} {status}" for status, count in sorted(report.counts.items()))
        if upload.loaded:
            return jobs.Outcome("\n".join([f"Rows: {counts}.", *filter(None, remarks)]), upload)
        return jobs.Outcome(f"Nothing was loaded ({counts}). {report.first_error}", upload)

    return finish


def _count(table: Table, upload: Import) -> int:
    """Reading to the end first finds a damaged file before anything is written."""
    total = 0
    for total, _ in enumerate(table.records(), 1):
        if total > limits.MOST_ROWS:
            raise Refusal(f"{upload} has more than {limits.MOST_ROWS:,} rows: split it.")
    if not total:
        raise Refusal(f"{upload} has no rows below its header.")
    return total


def _write_batches(importer: Importer[Any], upload: Import, source: Iterator[Row], report: RowLog) -> Iterator[int]:
    """Yields how many rows are done, between batches."""
    for batch in parse_rows(importer.parse, importer.reading_ahead(source), on_all_cores=importer.on_all_cores):
        yield batch[0][0].number - 1
        good = [(row, parsed) for row, parsed in batch if not isinstance(parsed, Refusal)]
        with transaction.atomic(savepoint=False):
            if not Import.objects.select_for_update().filter(id=upload.id, undone_at=None).exists():
                raise Superseded
            written = iter(list(importer.write(good)))
            for row, parsed in batch:
                report.add(
                    row, RowOutcome(Status.REJECTED, str(parsed)) if isinstance(parsed, Refusal) else next(written)
                )
            Import.objects.filter(id=upload.id).update(made=upload.made, counts=report.counts)
