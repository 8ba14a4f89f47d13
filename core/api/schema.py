"""Adds to the OpenAPI document what all endpoints share: paging, refusals and bulk writes."""

from typing import Any

from drf_spectacular import openapi
from drf_spectacular.extensions import OpenApiSerializerFieldExtension

from core.api.bulk import MOST_ROWS
from core.api.paging import PageSerializer
from core.api.router import BULK

JSON = "application/json"
REFUSALS = {
    "400": "Bad input: `detail`, the faults by field, or in a bulk write by `rows`.",
    "401": "No valid token.",
    "403": "The user's roles do not allow it.",
    "404": "No such row.",
}
WRITE_REFUSALS = {
    "409": "It collided with another request, or with a change since `seen`, and stored nothing.",
    "413": "Too large.",
    "415": "Not a format that it reads.",
}
ALL_OR_NOTHING = f"Up to {MOST_ROWS:,} rows, all or none."


def _many(schema: Any) -> dict[str, Any]:
    return {"type": "array", "items": schema, "maxItems": MOST_ROWS}


class LocalTime(OpenApiSerializerFieldExtension):
    """OpenAPI's format `time` demands a time zone."""

    target_class = "rest_framework.fields.TimeField"

    def map_serializer_field(self, auto_schema: Any, direction: Any) -> dict[str, Any]:
        return {"type": "string", "example": "02:00:00"}


class Schema(openapi.AutoSchema):
    def get_override_parameters(self) -> list[Any]:
        return [PageSerializer] if getattr(self.view, "action", "") == "list" else []

    def get_operation(self, path: str, path_regex: str, path_prefix: str, method: str, registry: Any) -> Any:
        single, many = BULK.get(method.lower(), ("", None))
        if many and getattr(self.view, "action", "") == many.__name__:
            return self._bulk_operation(single, path, path_regex, path_prefix, method, registry)
        operation = super().get_operation(path, path_regex, path_prefix, method, registry)
        if operation:
            for parameter in operation.get("parameters", ()):
                if parameter["in"] == "query":  # where DRF takes empty text for none
                    parameter["schema"].pop("minLength", None)
            for code, meaning in (REFUSALS if method == "GET" else REFUSALS | WRITE_REFUSALS).items():
                operation["responses"][code] = {"description": meaning, "content": {JSON: {"schema": {}}}}
        return operation

    def _bulk_operation(self, single: str, *arguments: Any) -> Any:
        """Follows from the operation on one row, with whatever `extend_schema` says of that."""
        vars(self.view).update(action=single)
        inspector = getattr(getattr(self.view, single), "kwargs", {}).get("schema", Schema)()
        inspector.view = self.view
        operation = inspector.get_operation(*arguments)
        if single != "create":
            operation |= {"operationId": f"{operation['operationId']}_many", "description": ALL_OR_NOTHING}
        if single == "destroy":
            ids = _many({"type": "integer"}) | {"minItems": 1}
            operation["parameters"] = [
                {"in": "query", "name": "ids", "required": True, "explode": False, "schema": ids}
            ]
            return operation
        body = operation["requestBody"]["content"]
        answer = operation["responses"]["201" if single == "create" else "200"]["content"][JSON]
        row = body[JSON]["schema"]
        if single == "create":
            operation["description"] = f"{operation.get('description', '')}\n\nA list makes many. {ALL_OR_NOTHING}"
            body[JSON] = {"schema": {"anyOf": [row, _many(row)]}}
            answer["schema"] = {"anyOf": [answer["schema"], _many(answer["schema"])]}
        else:
            identified = {"type": "object", "required": ["id"], "properties": {"id": {"type": "integer"}}}
            rows = _many({"allOf": [identified, row]})
            operation["requestBody"] = {"required": True, "content": {JSON: {"schema": rows}}}
            answer["schema"] = _many(answer["schema"])
        return operation
