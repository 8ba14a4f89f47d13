"""The buttons of a page. Each asks for a form and then calls one service, so nothing changes on a GET."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django import forms
from django.db.models import Model
from django.http import HttpRequest, HttpResponseBase

from core.admin.panels import Panel

Run = Callable[..., Model | HttpResponseBase]


def always(row: Any) -> bool:
    return True


def never(row: Any) -> bool:
    """For an operation that a panel links to."""
    return False


@dataclass(frozen=True, kw_only=True)
class Operation:
    """`run` takes the admin, the request, the row unless `on_list`, and the form's values.

    It returns the row to show next, or a response.
    """

    run: Run
    name: str
    title: str
    icon: str
    # A permission's name, or a function of the user and the row. Without one, whoever sees the page may.
    permission: str | Callable[[Any, Any], bool] = ""
    # A form, or a function that gives the row's. None for a plain link, such as a download.
    form: type[forms.Form] | Callable[[Any], type[forms.Form]] | None = forms.Form
    explanation: str = ""
    on_list: bool = False
    # Whether its button makes sense for the row as it stands.
    offered: Callable[[Any], bool] = always
    # Of those that are offered, the first such is the page's main action.
    main: bool = False
    # One that only looks something up may be repeated, and needs no transaction.
    writes: bool = True
    new_tab: bool = False
    # What the form opens with, and what is shown above it.
    initial: Callable[[Any], dict[str, Any]] | None = None
    preview: Callable[[HttpRequest, Any], Sequence[Panel]] | None = None

    def allows(self, user: Any, row: Any) -> bool:
        if callable(self.permission):
            return self.permission(user, row)
        return not self.permission or user.has_perm(self.permission)

    def form_for(self, row: Any) -> type[forms.Form]:
        assert self.form
        return self.form if isinstance(self.form, type) else self.form(row)


def operation(title: str, **details: Any) -> Callable[[Run], Operation]:
    """Declares an operation, in an admin class or for `extensions`. Its address follows from its name."""
    return lambda run: Operation(run=run, name=run.__name__, title=title, **details)


def link(title: str, **details: Any) -> Callable[[Run], Operation]:
    return operation(title, form=None, writes=False, **details)
