"""The page on which a user decides how a file is read."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.safestring import SafeString

from core import audit, imports
from core.admin import panels
from core.admin.panels import Panel
from core.imports import choosing
from core.models import Import
from core.tables.choices import SEPARATORS, Choices
from core.tables.columns import Column

# The values of a column's list that are not headings, which never start with a space.
AUTOMATIC, NONE = " automatic", ""
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp850": "Western (DOS)",
    "mac-roman": "Western (Mac)",
    "gb18030": "Chinese (GB18030)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean",
}
LONGEST_CELL = 80


def posted_choices(posted: QueryDict) -> Choices:
    """The page shows the remembered choices, so what it sends is complete."""

    def pairs(prefix: str) -> list[str]:
        named = ((name.removeprefix(prefix), str(value)) for name, value in posted.items() if name.startswith(prefix))
        return [f"{name}={value}" for name, value in named if value != AUTOMATIC]

    given = {
        name: posted.getlist(name) if repeated else posted.get(name)
        for name, (_, repeated, _) in choosing.OPTIONS.items()
    }
    return choosing.choices_from(given | {"column": pairs("column-"), "unit": pairs("unit-"), "afresh": True})


def posted_options(posted: QueryDict) -> dict[str, Any] | None:
    return {name.removeprefix("option-"): value for name, value in posted.items() if name.startswith("option-")} or None


class PreviewForm(forms.Form):
    """Each list says what Eudio found, and keeps to that until the user picks something else."""

    wide = True

    def __init__(self, upload: Import, seen: imports.Preview, options: dict[str, Any], partial: bool) -> None:
        super().__init__()
        importer = imports.IMPORTERS[upload.kind]
        self.seen, self._sections = seen, dict[str, list[str]]()
        doubted = {doubt.column for doubt in seen.doubts}
        self._add_ignored()
        for column in seen.columns:
            is_used = seen.layout and column.name in seen.layout.matches
            is_wanted = is_used or column.name in doubted or column.name in seen.choices.columns
            if column.follows and not is_wanted and not (seen.layout and column.follows in seen.layout.matches):
                continue
            section = "To decide" if column.name in doubted else "Columns" if is_used else "Columns that the file lacks"
            self._add_column(section, column, column.name in doubted)
        self._add_layout()
        for name, field in deepcopy(importer.Options.base_fields).items():
            field.initial, field.label = options.get(name), field.label or name.replace("_", " ").capitalize()
            self._add("Where it goes", f"option-{name}", field)
        if importer.all_or_nothing:
            label = "Load the good rows even if others are bad"
            self._add("Where it goes", "partial", forms.BooleanField(label=label, required=False, initial=partial))

    @property
    def sections(self) -> list[tuple[str, list[Any], bool]]:
        """Each section's title and fields, and whether it starts open."""
        order = ["To decide", "Where it goes", "File", "Columns", "Columns that the file lacks"]
        found = [title for title in order if title in self._sections]
        return [
            (title, [self[name] for name in self._sections[title]], title != order[-1] or bool(self.seen.problem))
            for title in found
        ]

    def _add(self, section: str, name: str, field: forms.Field) -> None:
        self.fields[name] = field
        self._sections.setdefault(section, []).append(name)

    def _list(self, section: str, name: str, label: str, choices: Iterable[tuple[str, str]], initial: str) -> None:
        self._add(section, name, forms.ChoiceField(label=label, choices=list(choices), required=False, initial=initial))

    def _boxes(self, section: str, name: str, label: str, choices: dict[str, str], initial: Iterable[str]) -> None:
        field = forms.MultipleChoiceField(
            label=label, choices=choices, required=False, initial=list(initial), widget=forms.CheckboxSelectMultiple
        )
        self._add(section, name, field)

    def _add_ignored(self) -> None:
        asked = [heading for doubt in self.seen.doubts for heading in doubt.headings]
        if headings := {heading: heading for heading in (*asked, *self.seen.choices.ignored)}:
            self._boxes(
                "To decide" if asked else "Columns", "ignore", "May be ignored", headings, self.seen.choices.ignored
            )

    def _add_column(self, section: str, column: Column, is_doubted: bool) -> None:
        choices, found = self.seen.choices, self.seen.layout and self.seen.layout.matches.get(column.name)
        guess = "Choose…" if is_doubted and not found else f"Found: {found.heading}" if found else "Not found"
        listed = [(AUTOMATIC, "Let Eudio find it" if column.name in choices.columns else guess), (NONE, "None")]
        listed += [(heading, heading) for heading in (self.seen.table.headings if self.seen.table else ())]
        self._list(section, f"column-{column.name}", column.name, listed, choices.columns.get(column.name, AUTOMATIC))
        if not column.units or not (found or is_doubted or column.name in choices.units):
            return
        if column.name in choices.units or not found:
            guess = "As the file says"
        elif found.unit_heading:
            guess = f"As under {found.unit_heading}"
        else:
            guess = (
                f"Found: {found.unit.name}"
                if found.unit
                else "Choose…"
                if is_doubted
                else f"None given: {column.unit_names[0]}"
            )
        chosen = column.unit(choices.units.get(column.name, ""))
        listed = [(AUTOMATIC, guess), *((name, name) for name in column.unit_names)]
        self._list(section, f"unit-{column.name}", f"{column.name}: unit", listed, chosen.name if chosen else AUTOMATIC)

    def _add_layout(self) -> None:
        seen, table, choices = self.seen, self.seen.table, self.seen.choices
        if len(seen.sheets) > 1 or any(seen.sheets.values()):
            names = {name: f"{name} (hidden)" if hidden else name for name, hidden in seen.sheets.items()}
            is_asked = bool(table and table.doubts)
            used = choices.sheets or (table.sheets if table and not is_asked else ())
            self._boxes("To decide" if is_asked else "File", "sheet", "Sheets", names, used)
        if table is None or table.header_row is not None:
            row = forms.IntegerField(
                label="Header row", required=False, initial=choices.header_row, help_text="0 for none."
            )
            row.widget.attrs["placeholder"] = f"Found: {table.header_row}" if table else ""
            self._add("File", "header_row", row)
        if seen.sheets:
            return
        if table is None or table.separator:
            names = {mark: name for name, mark in SEPARATORS.items()} | {" ": "space"}
            guess = f"Found: {names[table.separator]}" if table and not choices.separator else "Let Eudio find it"
            listed = [("", guess), *((name, name.capitalize()) for name in names.values())]
            self._list("File", "separator", "Separator", listed, names.get(choices.separator, ""))
        guess = f"Found: {ENCODINGS.get(seen.encoding, seen.encoding)}"
        listed = [("", guess if seen.encoding and not choices.encoding else "Let Eudio find it"), *ENCODINGS.items()]
        self._list("File", "encoding", "Encoding", listed, choices.encoding)


def above(seen: imports.Preview) -> list[Panel]:
    if seen.problem or seen.doubts:
        questions = [*filter(None, [seen.problem]), *(doubt.question for doubt in seen.doubts)]
        return [Panel("Nothing loads until this is settled", panels.notices(questions)), _as_saved(seen)]
    sheets = [f"Reads the sheet {', '.join(seen.table.sheets)}."] if seen.table and seen.table.sheets else []
    plan = Panel("What loading will do", panels.bullets([*sheets, *seen.plan]))
    return [plan, Panel("The first rows, as they will be stored", _as_stored(seen))]


def _as_saved(seen: imports.Preview) -> Panel:
    headings, records = (seen.table.headings[:30], seen.table.sample[:5]) if seen.table else ([], [])
    lines = [(panels.unbroken(one.place), *(_cell(one.cells.get(heading)) for heading in headings)) for one in records]
    return Panel("The first rows of the file", panels.table(["", *headings], lines, "No rows to show."))


def _as_stored(seen: imports.Preview) -> SafeString:
    labels = dict.fromkeys(label for one in seen.rows for label in one.stored)
    filled = [label for label in labels if any(one.stored.get(label) not in (None, "", {}) for one in seen.rows)]
    has_problems = any(one.problem for one in seen.rows)
    lines = [
        (
            panels.unbroken(one.row.place),
            *([panels.notices(filter(None, [one.problem]))] if has_problems else []),
            *(_cell(one.stored.get(label), whole=label == "Remarks") for label in filled),
        )
        for one in seen.rows
    ]
    return panels.table(["", *(["Rejected, since"] if has_problems else []), *filled], lines, "No rows to show.")


def _cell(value: Any, whole: bool = False) -> str:
    text = "" if value is None else audit.plainly(value)
    return text if whole or len(text) <= LONGEST_CELL else f"{text[:LONGEST_CELL]}…"
