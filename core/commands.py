"""The base of Eudio's commands: CSV on standard output, progress on standard error, refusals as one sentence."""

import codecs
import getpass
import os
import sys
import time
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NoReturn

from django import forms
from django.core.files import File
from django.core.management.base import BaseCommand, CommandParser

from core import audit, files, imports, jobs
from core.errors import Refusal
from core.forms import cleaned
from core.imports import choosing, pipeline
from core.models import Job, StoredFile
from core.names import named
from core.progress import Progress
from core.tables.columns import Column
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


def add_form(parser: ArgumentParser, form: type[forms.Form], without: Sequence[str] = ()) -> None:
    """Offers a form's fields as options. Where the form wants a row, the option takes its name."""
    for name, field in form.base_fields.items():
        if name in without:
            continue
        hints = [str(field.help_text or field.label or "")]
        if type(field) is forms.ChoiceField:
            hints.append(f"One of: {', '.join(key for key, _ in field.widget.choices if key)}.")
        if takes_several := isinstance(field, forms.ModelMultipleChoiceField):
            hints.append("Repeat it for several.")
        if field.initial is not None:
            hints.append(f"Default: {field.initial}.")
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            action="store_true" if isinstance(field, forms.BooleanField) else "append" if takes_several else "store",
            default=field.initial,
            required=field.required and field.initial is None,
            help=" ".join(hints).replace("%", "%%"),
        )


def form_data(form: type[forms.Form], options: Mapping[str, Any]) -> dict[str, Any]:
    data: dict[str, Any] = {name: options.get(name) for name in form.base_fields}
    for name, field in form.base_fields.items():
        if (given := data[name]) and isinstance(field, forms.ModelChoiceField) and field.queryset is not None:
            several = isinstance(given, list)
            keys = [named(field.queryset.model, str(one)).pk for one in (given if several else [given])]
            data[name] = keys if several else keys[0]
    return data


def form_values(form: type[forms.Form], options: Mapping[str, Any]) -> dict[str, Any]:
    return cleaned(form(form_data(form, options)))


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

    def table(self, header: Sequence[str], rows: Iterable[Sequence[Any]], *, flush: bool = False) -> None:
        for line in csv_lines(header, rows):
            self.stdout.write(line, ending="")
            if flush:
                self.stdout.flush()

    def print_file(self, stored: StoredFile) -> None:
        for chunk in codecs.iterdecode(files.chunks(stored), "utf-8"):
            self.stdout.write(chunk, ending="")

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
        if not job.finished:
            raise Refusal(f"Job {job.id} did not end here, and is left to a worker.")
        if job.state != Job.State.DONE:
            raise Refusal(job.message)
        self.note(job.message)
        return job.result


def add_choices(parser: ArgumentParser, columns: Sequence[Column] = ()) -> None:
    """The options that `choosing.choices_from` reads."""
    for name, (takes, repeated, text) in choosing.OPTIONS.items():
        if name == "column" and columns:
            text += f" The columns are: {', '.join(column.name for column in columns)}."
        parser.add_argument(
            f"--{name.replace('_', '-')}", action="append" if repeated else "store", metavar=takes, help=text
        )


class ImportCommand(Command):
    importer: type[imports.Importer]

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        add_form(parser, self.importer.Options)
        if self.importer.all_or_nothing:
            parser.add_argument("--partial", action="store_true", help="Load the good rows even if others are bad.")
        add_choices(parser, self.importer.columns)
        parser.add_argument("--afresh", action="store_true", help=choosing.AFRESH)

    def handle(self, *, file: Path, partial: bool = False, **given: Any) -> None:
        options, choices = form_data(self.importer.Options, given), choosing.choices_from(given)
        with open_input(file) as content:
            upload = imports.upload(kind=self.importer.kind, file=File(content, file.name), options=options)
        try:
            done = self.run_job(lambda: imports.start(upload, choices=choices, partial=partial))
        except KeyboardInterrupt:
            upload.refresh_from_db()
            self.note(f"Import {upload.id} was interrupted. {pipeline.kept(upload)}")
            raise
        self.print_file(done.report)
        if not done.loaded:
            sys.exit(1)
        if done.made and not self.importer.final_because:
            self.note(f"To take it back: undo_import {done.id}")
