import re
from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from core import locks
from core.errors import Refusal
from experiments.models import Assay, Material, Protocol
from experiments.models.conditions import Conditions
from experiments.services import evaluation

DEFAULT_PROTOCOL = "H2 evolution, 0.5 wt% NaCl"
DEFAULT_QUANTITY = "log k"
MEDIUM_UNITS = {
    "wt%": r"(?:wt\.?|w/w|mass)?\s*-?%",
    "M": r"(?:M(?![a-z])|mol/[Ll])",
    "mM": r"(?:mM|mmol/[Ll])",
    "ppm": "ppm",
}


def _get_or_create(model: Any, name: str, defaults: Callable[[], dict[str, Any]] = dict) -> Any:
    name = " ".join(name.split())
    if len(name) > model._meta.get_field("name").max_length:
        raise Refusal(f"The name of the {model._meta.verbose_name} is too long.")
    if found := model.objects.filter(name__iexact=name).first():
        return found
    return model.objects.get_or_create(name__iexact=name, defaults={"name": name, **defaults()})[0]


def _own_material(name: str) -> Material:
    return _get_or_create(Material, name[:200])


def _default_protocol() -> Protocol:
    return _get_or_create(Protocol, DEFAULT_PROTOCOL)


def by_name(name: str) -> Assay:
    """An assay of compounds. A name that is new creates it, with the paper's protocol."""
    assay = _get_or_create(Assay, name, lambda: {"material": _own_material(name), "protocol": _default_protocol()})
    assay.require(Assay.Kind.COMPOUNDS)
    return assay


def of_reactions(name: str, quantity: str) -> Assay:
    """A name that is new creates the assay, for values of this quantity."""
    assay = _get_or_create(Assay, name, lambda: {"kind": Assay.Kind.REACTIONS, "quantity": quantity[:100]})
    assay.require(Assay.Kind.REACTIONS)
    return assay


def by_description(*, metal: str, alloy: str, method: str, medium: str) -> Assay:
    """One assay for each metal, alloy, method and medium, however they are spelt."""
    if max(len(metal), len(alloy)) > 99 or max(len(method), len(medium)) > 180:
        raise Refusal("The metal, alloy, method or medium is too long to name an assay.")
    default = Protocol()
    method, medium = method or default.method, tidy_medium(medium) or default.medium
    material_name, protocol_name = f"{metal} {alloy}".strip(), f"{method}, {medium}"

    def parts() -> dict[str, Any]:
        return {
            "material": _get_or_create(Material, material_name, lambda: {"metal": metal, "alloy": alloy}),
            "protocol": _get_or_create(Protocol, protocol_name, lambda: {"method": method, "medium": medium}),
        }

    return _get_or_create(Assay, f"{material_name}, {protocol_name}", parts)


def tidy_medium(text: str) -> str:
    """`0.5% NaCl`, `0,50 wt.% NaCl` and `0.5 wt% NaCl` are one medium, as are `1.0M HCl` and `1 mol/L HCl`."""
    number = r"(?<![\w.])(\d+(?:[.,]\d+)?)\s*"
    for unit, spelling in MEDIUM_UNITS.items():
        for found in reversed(list(re.finditer(number + spelling + r"\s*", text))):
            text = f"{text[: found.start()]}{float(found[1].replace(',', '.')):g} {unit} {text[found.end() :]}"
    return " ".join(text.replace(";", ", ").split()).replace(" ,", ",")


@transaction.atomic
def save_assay(assay: Assay) -> None:
    old = Assay.objects.filter(id=assay.id).first()
    if old and old.kind != assay.kind:
        raise Refusal("An assay keeps its kind: make a new one.")
    if assay.of_reactions:
        if assay.material_id or assay.protocol_id:
            raise Refusal("An assay of reactions has no material and no protocol.")
        assay.quantity = assay.quantity or DEFAULT_QUANTITY
        assay.save()
        return
    if assay.quantity:
        raise Refusal("An assay of compounds measures inhibition efficiency: leave its quantity empty.")
    if not assay.material_id:
        assay.material = _own_material(assay.name)
    if not assay.protocol_id:
        assay.protocol = _default_protocol()
    _save_and_evaluate(assay, Assay.objects.filter(id=assay.id or 0))


@transaction.atomic
def save_protocol(protocol: Protocol) -> None:
    _save_and_evaluate(protocol, Assay.objects.filter(protocol=protocol.id or 0))


@transaction.atomic
def save_material(material: Material) -> None:
    _save_and_evaluate(material, Assay.objects.filter(material=material.id or 0))


def _save_and_evaluate(row: Assay | Protocol | Material, affected: QuerySet[Assay]) -> None:
    if row.id:
        locks.alone()
    before = {assay: Conditions.of(assay) for assay in affected}
    row.save()
    for assay, conditions in before.items():
        signed_off = assay.experiments.filter(signed_off_at__isnull=False).first()
        if signed_off and (changes := conditions.changes_to(Conditions.of(assay))):
            raise Refusal(
                f"The experiment {signed_off} of {assay} is signed off, and would then claim {' and '.join(changes)}. "
                "For other conditions make a new assay; to correct a slip, reopen its experiments first."
            )
        evaluation.refresh(assay, list(assay.experiments.values_list("id", flat=True)))
