"""What all endpoints share."""

from collections.abc import Callable
from typing import Any

from django.db import transaction
from rest_framework import serializers
from rest_framework.request import Request


def validated(serializer: type[serializers.BaseSerializer], request: Request) -> dict[str, Any]:
    given = serializer(data=request.data)
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)


class ServiceSerializer(serializers.ModelSerializer):
    """Runs the model's own validation, as the admin does, and stores the row through a service."""

    save_with: Callable[[Any], None] = staticmethod(lambda row: row.save())

    def create(self, validated_data: dict[str, Any]) -> Any:
        model: Any = self.Meta.model
        return self.update(model(), validated_data)

    @transaction.atomic
    def update(self, instance: Any, validated_data: dict[str, Any]) -> Any:
        for name, value in validated_data.items():
            setattr(instance, name, value)
        writable = {field.source for field in self.fields.values() if not field.read_only}
        instance.full_clean(exclude=[field.name for field in instance._meta.fields if field.name not in writable])
        self.save_with(instance)
        instance.refresh_from_db()
        return instance
