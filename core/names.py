from typing import TypeVar

from django.db.models import Model

from core.errors import Refusal

Named = TypeVar("Named", bound=Model)


def named(model: type[Named], name: str) -> Named:
    """The row with this name, in any letter case."""
    if found := model._default_manager.filter(name__iexact=name.strip()).first():
        return found
    known = ", ".join(model._default_manager.values_list("name", flat=True)[:12]) or "none"
    raise Refusal(f"There is no {model._meta.verbose_name} named '{name}' (there are: {known}).")
