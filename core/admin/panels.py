"""The pieces that pages are made of. All text that passes through them is escaped."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.db.models import Model
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import capfirst

from core import audit

NOTHING = "–"


@dataclass(frozen=True)
class Panel:
    title: str
    content: SafeString
    note: str = ""
    wide: bool = True


def page_of(row: Model) -> str:
    return reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_change", args=[row.pk])


def list_of(model: type[Model], **query: Any) -> str:
    address = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
    return f"{address}?{urlencode(query)}" if query else address


def anchor(address: str, text: Any) -> SafeString:
    return format_html('<a class="eu-link" href="{}">{}</a>', address, text)


def link(row: Model | None, text: Any = None) -> str:
    return anchor(page_of(row), text or row) if row else NOTHING


def number(value: float | None, decimals: int = 1) -> str:
    return NOTHING if value is None else f"{value:z.{decimals}f}".replace("-", "−")


def figure(value: float | None) -> str:
    """With enough digits for an efficiency, a voltage or a logarithm."""
    return number(value, 1 if value is None or abs(value) >= 10 else 2)


def unbroken(text: str) -> SafeString:
    return format_html('<span class="whitespace-nowrap">{}</span>', text)


def notices(texts: Iterable[str]) -> SafeString:
    return format_html_join("", '<div class="eu-notice">{}</div>', ((text,) for text in texts))


def bullets(items: Iterable[Any]) -> SafeString:
    return format_html(
        '<ul class="eu-bullets">{}</ul>', format_html_join("", "<li>{}</li>", ((item,) for item in items))
    )


def table(header: Sequence[str], rows: Iterable[Sequence[Any]], empty: str = "None yet.") -> SafeString:
    return render_to_string("core/table.html", {"header": header, "rows": list(rows), "empty": empty})


def filled_table(rows: Sequence[Mapping[str, Any]], empty: str = "None yet.") -> SafeString:
    """Each row has its cells by heading. A column in which all are None is left out."""
    header = [heading for heading in (rows[0] if rows else ()) if any(row[heading] is not None for row in rows)]
    return table(header, ([row[heading] for heading in header] for row in rows), empty)


def facts(values: Mapping[str, Any]) -> SafeString:
    shown = ((name, value) for name, value in values.items() if value not in (None, ""))
    return format_html('<dl class="eu-facts">{}</dl>', format_html_join("", "<dt>{}</dt><dd>{}</dd>", shown))


def pairs(values: Mapping[str, Any]) -> str:
    return "\n".join(f"{name}: {value}" for name, value in values.items())


def preformatted(text: str) -> SafeString:
    return format_html("<pre>\n{}</pre>", text)


def join(*parts: Any) -> SafeString:
    return format_html_join("", "{}", ((part,) for part in parts))


def values_of(row: Model, fields: Iterable[Any]) -> dict[str, Any]:
    """For `facts`: each field by its label, as a link if it is another row."""
    return {
        field.verbose_name if field.verbose_name.startswith("pH") else capfirst(field.verbose_name): (
            getattr(row, field.name) and link(getattr(row, field.name))
            if field.is_relation
            else audit.in_words(field, getattr(row, field.attname))
        )
        for field in fields
    }
