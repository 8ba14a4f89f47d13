"""What all endpoints share."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from django.db import transaction
from rest_framework import serializers, viewsets
from rest_framework.request import Request

from core import editing
from core.editing import Conflict

SEEN_HELP = (
    "Optional: the row as you read it, or some of its fields. If somebody has since changed a field that you change, "
    "nothing is stored and the answer is 409."
)


class Strict(serializers.Serializer):
    """Refuses a field that it would not use. DRF passes over such a field in silence."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping):
            faults = {name: [fault] for name in data if (fault := self._fault(name, data[name]))}
            if faults:
                raise serializers.ValidationError(faults)
        return super().to_internal_value(data)

    def _fault(self, name: str, value: Any) -> str:
        field = self.fields.get(name)
        if field is None:
            known = ", ".join(name for name, field in self.fields.items() if not field.read_only) or "none"
            return "" if name == "csrfmiddlewaretoken" else f"There is no such field; there are: {known}."
        if not field.read_only or name == "id":
            return ""
        # A row that was read may be sent back whole. What is worked out from other rows may have moved on since.
        stored = self.instance and {column.name for column in self.instance._meta.concrete_fields}
        if stored and (field.source not in stored or self.to_representation(self.instance)[name] == value):
            return ""
        return "This field cannot be set."


def validated(serializer: type[Strict], request: Request) -> dict[str, Any]:
    given = serializer(data=request.data)
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)


@contextmanager
def noticing_conflicts(seen: Mapping[str, Any], read: Callable[[], Mapping[str, Any]]) -> Iterator[None]:
    """Around a change, inside its transaction. `read` gives the row's editable fields as the API shows them."""
    before = read() if seen else {}
    yield
    after = read() if seen else {}
    if current := {name: now for name, now in before.items() if editing.clashes(seen.get(name, now), now, after[name])}:
        raise Conflict(f"Somebody has changed {', '.join(current)} since you read it, so nothing was stored.", current)


class ServiceSerializer(Strict, serializers.ModelSerializer):
    """Runs the model's own validation, as the admin does, and stores the row through a service."""

    save_with: Callable[[Any], None] = staticmethod(lambda row: row.save())

    def get_fields(self) -> dict[str, Any]:
        seen = serializers.DictField(write_only=True, required=False, help_text=SEEN_HELP)
        return {**super().get_fields(), **({} if self.parent else {"seen": seen})}

    @transaction.atomic
    def create(self, validated_data: dict[str, Any]) -> Any:
        model: Any = self.Meta.model
        validated_data.pop("seen", None)
        return self.store(model(), validated_data)

    def update(self, instance: Any, validated_data: dict[str, Any]) -> Any:
        seen = validated_data.pop("seen", {})
        with editing.locked(instance, validated_data) as fresh, noticing_conflicts(seen, lambda: self._editable(fresh)):
            return self.store(fresh, validated_data)

    def store(self, row: Any, given: dict[str, Any]) -> Any:
        self.drafted(row, given).validate_unique(exclude=self._not_writable)
        row.validate_constraints(exclude=self._not_writable)
        self.save_with(row)
        row.refresh_from_db()
        return row

    def drafted(self, row: Any, given: dict[str, Any]) -> Any:
        """The row with these values, checked as far as it can be without the database."""
        for name, value in given.items():
            setattr(row, name, value)
        relations = {field.name for field in row._meta.fields if field.is_relation}
        row.full_clean(exclude=self._not_writable | relations, validate_unique=False, validate_constraints=False)
        return row

    @cached_property
    def _not_writable(self) -> set[str]:
        model: Any = self.Meta.model
        writable = {field.source for field in self.fields.values() if not field.read_only}
        return {field.name for field in model._meta.fields} - writable

    def _editable(self, row: Any) -> dict[str, Any]:
        return {name: value for name, value in self.to_representation(row).items() if not self.fields[name].read_only}


def editable_viewset(model: Any, save_with: Callable[[Any], None]) -> Any:
    """For a model with a name, all of whose fields are shown as they are."""
    meta = type("Meta", (), {"model": model, "fields": "__all__"})
    serializer = type(
        f"{model.__name__}Serializer", (ServiceSerializer,), {"Meta": meta, "save_with": staticmethod(save_with)}
    )
    parts = {"queryset": model.objects.all(), "serializer_class": serializer, "filterset_fields": ["name"]}
    return type(f"{model.__name__}ViewSet", (viewsets.ModelViewSet,), parts)
