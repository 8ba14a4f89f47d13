"""The base of Eudio's commands: CSV on standard output, progress on standard error, refusals as one sentence."""

import codecs
import getpass
import os
import sys
import time
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NoReturn

from django.core.files import File
from django.core.management.base import BaseCommand, CommandParser

from core import audit, files, imports, jobs
from core.errors import Refusal
from core.models import Job
from core.progress import Progress
from core.tables.writing import csv_lines


def natural(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**31:
        raise ArgumentTypeError(f"'{text}' is not a whole number from 0 to {2**31 - 1}")
    return int(text)


def positive(text: str) -> int:
    if natural(text) == 0:
        raise ArgumentTypeError("it must be at least 1")
    return int(text)


def open_input(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from error


class Command(BaseCommand):
    requires_system_checks = []
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color"
    }  # fmt: skip
    _shown = ("", 0.0)

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        def refuse(message: str) -> NoReturn:
            raise Refusal(f"{subcommand}: {message} (see --help).")

        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.error = refuse  # type: ignore[method-assign]
        return parser

    def execute(self, *args: Any, **options: Any) -> Any:
        account = str(os.geteuid())
        with suppress(KeyError, OSError):
            account = getpass.getuser()
        with audit.acting_as(None, account=f"{account} (command line)"):
            return super().execute(*args, **options)

    def note(self, text: str) -> None:
        self.stderr.write(text, style_func=str)

    def table(self, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        for line in csv_lines(header, rows):
            self.stdout.write(line, ending="")

    @property
    def progress(self) -> Progress:
        return Progress(self._show)

    def _show(self, fraction: float, step: str) -> None:
        if step != self._shown[0] or time.monotonic() - self._shown[1] > 2:
            self._shown = (step, time.monotonic())
            self.note(f"{fraction:4.0%} {step}")

    def run_job(self, request: Callable[[], Job]) -> Any:
        """Runs here the job that `request` creates, and returns its result."""
        with jobs.kept_local():
            job = request()
        jobs.run(job.id, self._show)
        job.refresh_from_db()
        if job.state != Job.State.DONE:
            raise Refusal(job.message or f"Job {job.id} was left to a worker.")
        self.note(job.message)
        return job.result


class ImportCommand(Command):
    importer: type[imports.Importer]

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="COLUMN=HEADING",
            help=f"say which heading holds one of: {', '.join(column.name for column in self.importer.columns)}",
        )
        if self.importer.all_or_nothing:
            parser.add_argument("--partial", action="store_true", help="load the good rows even if others are bad")
        for name, field in self.importer.Options.base_fields.items():
            switch: dict[str, Any] = {"action": "store_true"} if field.widget.input_type == "checkbox" else {}
            parser.add_argument(f"--{name.replace('_', '-')}", required=field.required, help=field.help_text, **switch)

    def handle(self, *, file: Path, column: list[str], partial: bool = False, **given: Any) -> None:
        options = {name: given[name] for name in self.importer.Options.base_fields}
        columns = dict(choice.partition("=")[::2] for choice in column)
        with open_input(file) as content:
            upload = imports.upload(kind=self.importer.kind, file=File(content, file.name), options=options)
        done = self.run_job(lambda: imports.start(upload, columns=columns, partial=partial))
        for chunk in codecs.iterdecode(files.chunks(done.report), "utf-8"):
            self.stdout.write(chunk, ending="")
        if not done.loaded:
            sys.exit(1)
