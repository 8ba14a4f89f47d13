"""What the API reads, and what it answers in."""

from typing import Any

from rest_framework import exceptions, negotiation, parsers


class JSONParser(parsers.JSONParser):
    def parse(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().parse(*args, **kwargs)
        except RecursionError:
            raise exceptions.ParseError("The JSON is nested too deeply.") from None


class Negotiation(negotiation.DefaultContentNegotiation):
    """An address decides its own format. DRF would refuse `Accept: text/csv`, even for a CSV table."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        try:
            return super().select_renderer(request, renderers, format_suffix)
        except exceptions.NotAcceptable:
            return renderers[0], renderers[0].media_type
