"""A row's form, which remembers what it showed. So it knows what its user changed, and what others did meanwhile."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from django import forms
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Model
from django.http import QueryDict

from core import editing
from core.editing import Conflict
from core.forms import LinesField


class Invalid(Exception):
    def __init__(self, form: forms.ModelForm) -> None:
        self.errors = form.errors


class EditForm:
    """A field with the attribute `merges_itself`, as the grid has, is always passed on, and finds its own conflicts."""

    def __init__(self, form_class: type[forms.ModelForm], row: Model, posted: QueryDict | None = None) -> None:
        self.form_class, self.row = form_class, row
        self.form = form_class(posted, instance=type(row)._base_manager.get(pk=row.pk))
        self.seen = self._shown_for(row)
        # Without that record, the form counts as opened just now.
        with suppress(ValueError, AttributeError):
            remembered = json.loads(posted.get("seen", "") if posted else "")
            self.seen |= {name: value for name, value in remembered.items() if name in self.seen}

    @property
    def seen_json(self) -> str:
        return json.dumps(self.seen)

    def save(self, store: Callable[[Any, forms.ModelForm], None]) -> list[str]:
        """Calls `store` with the row and a form of the changed fields alone. Gives their labels."""
        fields = self.form.fields
        changed = [
            name for name in self.seen if self._read(name, self.form[name].data) != self._read(name, self.seen[name])
        ]
        passed_on = [*changed, *(name for name, field in fields.items() if hasattr(field, "merges_itself"))]
        with editing.locked(self.row, changed) as fresh:
            partial = self.form_class(self._merged(changed, self._shown_for(fresh)), instance=fresh)
            partial.fields = {name: partial.fields[name] for name in passed_on}
            if not partial.is_valid():
                raise Invalid(partial)
            store(fresh, partial)
        return [str(self.form[name].label) for name in changed]

    def show_again(self, problem: Exception) -> None:
        """As it was typed, with the problem. After a conflict has been shown, saving again overrules it."""
        if isinstance(problem, Conflict):
            self.seen |= {name: value for name, value in problem.current.items() if name in self.seen}
            data = QueryDict(mutable=True)
            data.update(self.form.data)
            for name in problem.current.keys() - self.seen.keys():
                data[name] = problem.current[name]
            self.form = self.form_class(data, instance=self.form.instance)
        # A field that its user left alone is not theirs to put right.
        self.form.errors.clear()
        errors = problem.errors.as_data() if isinstance(problem, Invalid) else str(problem).splitlines()
        self.form.add_error(None, forms.ValidationError(errors))

    def _shown_for(self, row: Model) -> dict[str, Any]:
        form = self.form_class(instance=row)
        own = [one for one in form if not one.field.disabled and not hasattr(one.field, "merges_itself")]
        return dict(json.loads(json.dumps({one.name: one.value() for one in own}, cls=DjangoJSONEncoder)))

    def _read(self, name: str, raw: Any) -> Any:
        """What a value means, whichever way a browser or JSON has spelt it."""
        field = self.form.fields[name]
        if isinstance(raw, str):
            raw = raw.replace("\r\n", "\n") if isinstance(field.widget, forms.Textarea) else raw.replace("\n", "")
        try:
            return field.to_python(raw)
        except (forms.ValidationError, TypeError, AttributeError):
            return raw

    def _merged(self, changed: list[str], current: Mapping[str, Any]) -> QueryDict:
        data = QueryDict(mutable=True)
        data.update(self.form.data)
        clashes = {}
        for name in changed:
            seen, now, wanted = (
                self._read(name, raw) for raw in (self.seen[name], current[name], self.form[name].data)
            )
            if isinstance(self.form.fields[name], LinesField) and all(isinstance(one, list) for one in (seen, wanted)):
                data[name] = "\n".join(editing.merged_lines(seen, now, wanted))
            elif editing.clashes(seen, now, wanted):
                clashes[name] = f"While you were editing, somebody changed “{self.form[name].label}” to {_quoted(now)}."
        if clashes:
            advice = "Nothing is saved yet. What you typed is still here: save again to replace theirs with it."
            raise Conflict("\n".join([*clashes.values(), advice]), {name: current[name] for name in clashes})
        return data


def _quoted(value: Any) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
    return f"“{' '.join(text.split())[:200]}”" if text else "nothing"
