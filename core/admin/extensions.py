"""How a higher app adds to the pages of a lower one, which never names it."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from django.db.models import Model
from django.http import HttpRequest

from core.admin.operations import Operation
from core.admin.panels import Panel

MakePanel = Callable[[HttpRequest, Any], Panel | None]

OPERATIONS: defaultdict[type[Model], list[Operation]] = defaultdict(list)
_PANELS: defaultdict[type[Model], list[MakePanel]] = defaultdict(list)


def add_operations(model: type[Model], *operations: Operation) -> None:
    OPERATIONS[model].extend(operations)


def add_panels(model: type[Model], *makers: MakePanel) -> None:
    _PANELS[model].extend(makers)


def panels_for(request: HttpRequest, row: Model) -> list[Panel]:
    return [panel for make in _PANELS[type(row)] if (panel := make(request, row))]
