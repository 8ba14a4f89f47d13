import re
from collections.abc import Callable
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from rdkit import Chem

from core import locks
from core.errors import Refusal
from experiments.models import Assay, Material, Protocol
from experiments.models.assays import PAPERS_PROTOCOL
from experiments.models.setup import Setup
from experiments.services import evaluation, results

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
    quantity: str = ""
    unit: str = ""
    better: str = ""

    @property
    def material_name(self) -> str:
        return f"{self.metal} {self.alloy}".strip()

    @property
    def protocol_name(self) -> str:
        return ", ".join(filter(None, [self.method, tidy_medium(self.medium)])) or PAPERS_PROTOCOL

    @property
    def assay_name(self) -> str:
        return ", ".join(filter(None, [self.material_name, self.protocol_name, self.quantity]))

    def parts(self, assay_name: str) -> dict[str, Any]:
        """The fields of a new assay. Its material and protocol are created if need be."""
        longest = {"metal": 99, "alloy": 99, "method": 180, "medium": 180, "quantity": 100, "unit": 30}
        if too_long := [name for name, most in longest.items() if len(getattr(self, name)) > most]:
            raise Refusal(f"The {too_long[0]} is too long to describe an assay.")
        if self.better.lower() not in ("", *Assay.Better):
            raise Refusal(f"A value is better if it is higher or lower, not '{self.better}'.")
        stated = {"metal": metal_symbol(self.metal), "alloy": self.alloy}
        # A metal alone names no material: two assays on magnesium are not on the same chips.
        material = self.material_name if self.alloy or assay_name == self.assay_name else assay_name[:200]
        return {
            "material": _material(material, stated),
            "protocol": self._protocol(),
            **_quantity_fields(self.quantity, self.unit, self.better.lower() or Assay.Better.HIGHER),
        }

    def _protocol(self) -> Protocol:
        """One that a file describes has no conditions, since the file gives those row by row or not at all."""
        if not (self.method or self.medium):
            return _get_or_create(Protocol, PAPERS_PROTOCOL)
        name = self.protocol_name + (" (as reported)" if same_name(self.protocol_name, PAPERS_PROTOCOL) else "")
        unknown = dict.fromkeys(["concentration_M", "ph", "duration_h"])
        return _get_or_create(
            Protocol, name, lambda: {"method": self.method, "medium": tidy_medium(self.medium), **unknown}
        )


def metal_symbol(text: str) -> str:
    """`Mg` for `magnesium` and `MG`. What is no element, such as steel, stays as it is."""
    table, word = Chem.GetPeriodicTable(), text.strip().casefold().replace("aluminum", "aluminium")
    spellings = ((table.GetElementSymbol(number), table.GetElementName(number)) for number in range(3, 93))
    return next((symbol for symbol, name in spellings if word in (symbol.casefold(), name.casefold())), text.strip())


def _material(name: str, stated: dict[str, str]) -> Material:
    material = _get_or_create(Material, name, lambda: stated)
    if stated["metal"] and material.metal and not same_name(metal_symbol(material.metal), stated["metal"]):
        raise Refusal(f"The material {material} is of {material.metal}, and not of {stated['metal']}.")
    if stated["metal"] and not material.metal:
        material.metal = stated["metal"]
        material.save()
    return material


def _quantity_fields(quantity: str, unit: str, better: str) -> dict[str, str]:
    if name_key(quantity) in ("ie", "inhibitionefficiency"):
        quantity = ""
    if not quantity and (unit not in ("", "%") or better != Assay.Better.HIGHER):
        raise Refusal("Name the quantity too: an inhibition efficiency is in %, and higher is better.")
    return {"quantity": quantity, "unit": unit if quantity else "", "better": better}


@transaction.atomic
def add_assay(*, name: str, **described: str) -> Assay:
    """It takes the values of a `NewAssayForm`."""
    if not name.strip():
        raise Refusal("An assay needs a name.")
    if known := find(name):
        raise Refusal(f"There is already an assay named {known}.")
    return by_name(name, Description(**described))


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
    given = (metal_symbol(described.metal), described.method, tidy_medium(described.medium))
    # A file that describes its assays in full is another lab's, and keeps its own.
    agrees = not all(given) and all(
        not (one and other) or same_name(one, other) for one, other in zip(given, held, strict=True)
    )
    return named if agrees and same_name(described.quantity, named.quantity) else None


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
    vars(assay).update(_quantity_fields(assay.quantity, assay.unit, assay.better))
    if old and old.measures_efficiency != assay.measures_efficiency:
        _change_quantity(old, assay)
    if not assay.material_id:
        assay.material = _get_or_create(Material, assay.name[:200])
    if not assay.protocol_id:
        assay.protocol = _get_or_create(Protocol, PAPERS_PROTOCOL)
    _save_and_evaluate(assay, Assay.objects.filter(id=assay.id or 0))


def _change_quantity(old: Assay, assay: Assay) -> None:
    """Values that were entered as efficiencies may really be voltages, say. Flasks give nothing else."""
    if old.experiments.exists():
        raise Refusal(f"{old} has experiments, which give efficiencies: make a new assay for another quantity.")
    for result in old.results.all():
        result.assay = assay
        results.complete(result)
        result.save(update_fields=["power_db", "flags"])


@transaction.atomic
def save_protocol(protocol: Protocol) -> None:
    _save_and_evaluate(protocol, Assay.objects.filter(protocol=protocol.id or 0))


@transaction.atomic
def save_material(material: Material) -> None:
    material.metal = metal_symbol(material.metal)
    _save_and_evaluate(material, Assay.objects.filter(material=material.id or 0))


def _save_and_evaluate(row: Assay | Protocol | Material, affected: QuerySet[Assay]) -> None:
    if row.id:
        locks.alone()
    before = {assay: Setup.of(assay) for assay in affected}
    row.save()
    for assay, conditions in before.items():
        signed_off = assay.experiments.filter(signed_off_at__isnull=False).first()
        if signed_off and (changes := conditions.changes_to(Setup.of(assay))):
            raise Refusal(
                f"The experiment {signed_off} of {assay} is signed off, and would then claim {' and '.join(changes)}. "
                "For other conditions make a new assay; to correct a slip, reopen its experiments first."
            )
        evaluation.refresh(assay, list(assay.experiments.values_list("id", flat=True)))
