"""What a name such as `Trisodium citrate dihydrate` says about the salt or hydrate in the bottle."""

import re
from functools import lru_cache

from registry.chemistry.parents import SOLVENTS, SPECTATORS, WATER, parts_of

MULTIPLIERS = {
    "hemi": 0.5, "mono": 1, "sesqui": 1.5, "di": 2, "tri": 3, "tetra": 4, "penta": 5, "hexa": 6, "hepta": 7, "octa": 8,
    "nona": 9, "deca": 10, "dodeca": 12,
}  # fmt: skip
# Only the words that cannot be part of a parent's name, as chloride is in acetyl chloride.
WORDS = {
    "Li": "lithium",
    "Na": "sodium|natrium|na[ -]salt",
    "K": "potassium|kalium|k[ -]salt",
    "Rb": "rubidium",
    "Cs": "ca?esium",
    "Mg": "magnesium",
    "Ca": "calcium",
    "NH4": "(?<!yl[ -])ammonium",
    "Cl": "hydrochloride?|hcl",
    "Br": "hydrobromide?|hbr",
    "I": "hydro?iodide?",
    WATER: "hydrate?|h2o",
}
# In a column of forms these are clear too.
MORE_WORDS = {
    "Cl": "chloride",
    "Br": "bromide",
    "I": "iodide",
    "SO4": "sul(?:f|ph)ate",
    "NO3": "nitrate",
    "ClO4": "perchlorate",
}
NO_SALT = re.compile(r"\bfree[ -](?:acid|base)\b|^(?:parent|acid|base|neutral|free|none)$")
LABELS = {label.casefold(): label for label in (*SPECTATORS.values(), *SOLVENTS.values(), "OH")}
_COUNT = rf"(?<![a-z])(?:({'|'.join(MULTIPLIERS)})-?|(\d+(?:\.\d+)?) ?)?"


@lru_cache(maxsize=1024)
def _parts_named(name: str, in_a_column: bool = False) -> dict[str, float | None]:
    """By label: how many the name gives, if it does. `anhydrous` is no water."""
    text, found = name.casefold(), dict[str, float | None]()
    for label, words in [*WORDS.items(), *(MORE_WORDS.items() if in_a_column else ())]:
        if match := re.search(rf"{_COUNT}(?:{words})(?![a-z])", text):
            found[label] = MULTIPLIERS[match[1]] if match[1] else float(match[2]) if match[2] else None
    return found | ({WATER: 0} if "anhydrous" in text else {})


def contradicts(name: str, form: str, parents_per_formula: int, parent_formula: str) -> bool:
    """Whether the name is plainly that of another salt or hydrate than this form."""
    held = {label: float(part.rpartition(" ")[0] or 1) for label, part in parts_of(form).items()}
    if NO_SALT.search(name.casefold()) and held.keys() - {WATER}:
        return True
    # An inorganic salt's ions are part of its parent.
    own = set(re.findall(r"[A-Z][a-z]?", parent_formula)) - {"Cl", "Br", "I"}
    if "C" not in own or not own.isdisjoint(WORDS):
        own |= WORDS.keys() - {WATER}
    for label, count in _parts_named(name).items():
        per_parent = held.get(label, 0)
        agrees = (
            per_parent > 0
            if count is None
            else any(abs(count - per_parent * n) < 0.02 for n in (1, parents_per_formula))
        )
        if label not in own and not agrees:
            return True
    return False


def names_a_form(name: str) -> bool:
    return bool(_parts_named(name) or NO_SALT.search(name.casefold()))


def salt_named(name: str, *, in_a_column: bool = False) -> str:
    """The salt that the name speaks of, such as `2 Na`, without any water."""
    parts = sorted(item for item in _parts_named(name, in_a_column).items() if item[0] != WATER)
    return ", ".join(label if count in (None, 1) else f"{count:g} {label}" for label, count in parts)


def read_salt(text: str) -> str:
    """A salt form as someone types it: `Na`, `2 Na`, `Na+`, `disodium salt`, `HCl` or `free acid`."""
    if not text.strip() or NO_SALT.search(text.strip().casefold()):
        return ""
    parts = [re.fullmatch(r"([\d.]+)? ?(\w+?)(?:\d?[+-])?", part.strip()) for part in text.split(",")]
    if all(part and part[2].casefold() in LABELS for part in parts):
        counts = {LABELS[part[2].casefold()]: part[1] for part in parts if part}
        listed = sorted(item for item in counts.items() if item[0] != WATER)
        return ", ".join(label if count in (None, "1") else f"{count} {label}" for label, count in listed)
    if _parts_named(text, True):
        return salt_named(text, in_a_column=True)
    return " ".join(text.split())
