import re
from collections.abc import Callable
from typing import Any, NamedTuple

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


def name_key(name: str) -> str:
    """`WE 43`, `we-43` and `WE43` are one name. `Lab 1 2` and `Lab 12` are not."""
    return re.sub(r"(?<!\d) | (?!\d)", "", re.sub(r"[\s_‐‑–-]+", " ", name.casefold()))


def same_name(one: str, other: str) -> bool:
    return name_key(one) == name_key(other)


def _find(model: Any, name: str) -> Any:
    if found := model.objects.filter(name__iexact=" ".join(name.split())).first():
        return found
    key = name_key(name)
    alike = [known for known in model.objects.values_list("name", flat=True) if name_key(known) == key]
    if len(alike) > 1:
        raise Refusal(f"'{name}' could be the {model._meta.verbose_name} {' or '.join(alike)}: write it exactly.")
    return model.objects.get(name=alike[0]) if alike else None


def _get_or_create(model: Any, name: str, defaults: Callable[[], dict[str, Any]] = dict) -> Any:
    name = " ".join(name.split())
    if len(name) > model._meta.get_field("name").max_length:
        raise Refusal(f"The name of the {model._meta.verbose_name} is too long.")
    if found := _find(model, name):
        return found
    return model.objects.get_or_create(name__iexact=name, defaults={"name": name, **defaults()})[0]


class Description(NamedTuple):
    """An assay, as a file's columns describe it."""

    metal: str = ""
    alloy: str = ""
    method: str = ""
    medium: str = ""

    @property
    def material_name(self) -> str:
        return f"{self.metal} {self.alloy}".strip()

    @property
    def protocol_fields(self) -> dict[str, str]:
        default = Protocol()
        return {"method": self.method or default.method, "medium": tidy_medium(self.medium) or default.medium}

    @property
    def protocol_name(self) -> str:
        return ", ".join(self.protocol_fields.values())

    @property
    def assay_name(self) -> str:
        return f"{self.material_name}, {self.protocol_name}"

    def parts(self, assay_name: str) -> dict[str, Any]:
        """Its material and protocol, which are created if need be."""
        if max(len(self.metal), len(self.alloy)) > 99 or max(len(self.method), len(self.medium)) > 180:
            raise Refusal("The metal, alloy, method or medium is too long to name an assay.")
        stated = {name: text for name in ("metal", "alloy") if (text := getattr(self, name))}
        return {
            "material": _get_or_create(Material, self.material_name or assay_name[:200], lambda: stated),
            "protocol": _get_or_create(Protocol, self.protocol_name, lambda: self.protocol_fields),
        }


def _own_material(name: str) -> Material:
    return _get_or_create(Material, name[:200])


def _default_protocol() -> Protocol:
    return _get_or_create(Protocol, DEFAULT_PROTOCOL)


def find(name: str) -> Assay | None:
    return _find(Assay, name)


def by_name(name: str, described: Description | None = None) -> Assay:
    """An assay of compounds. A name that is new creates it as it is described, or else with the paper's protocol."""
    assay = _get_or_create(Assay, name, lambda: (described or Description()).parts(name))
    assay.require(Assay.Kind.COMPOUNDS)
    return assay


def of_reactions(name: str, quantity: str) -> Assay:
    """A name that is new creates the assay, for values of this quantity."""
    assay = _get_or_create(Assay, name, lambda: {"kind": Assay.Kind.REACTIONS, "quantity": quantity[:100]})
    assay.require(Assay.Kind.REACTIONS)
    return assay


def find_described(described: Description) -> Assay | None:
    """The one that such a description made, or else the one that is named after the alloy, if the rest agrees."""
    if found := find(described.assay_name):
        return found
    named = find(described.alloy) if described.alloy else None
    if named is None or named.of_reactions:
        return None
    held = (named.material.metal, named.protocol.method, tidy_medium(named.protocol.medium))
    given = (described.metal, described.method, tidy_medium(described.medium))
    # A file that describes its assays in full is another lab's, and keeps its own.
    agrees = not all(given) and all(not one or same_name(one, other) for one, other in zip(given, held, strict=True))
    return named if agrees else None


def by_description(described: Description) -> Assay:
    """One assay for each metal, alloy, method and medium, however they are spelt."""
    return find_described(described) or by_name(described.assay_name, described)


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
