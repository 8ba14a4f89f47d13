"""The RDKit cartridge's types, as model fields with lookups that use its indexes."""

from typing import Any

from django.db import connection, models


class MolField(models.Field):
    """Filled and queried through text, since the cartridge's RDKit is older than Python's."""

    def db_type(self, connection: Any) -> str:
        return "mol"


class FingerprintField(models.Field):
    def db_type(self, connection: Any) -> str:
        return "bfp"


class CartridgeLookup(models.Lookup):
    prepare_rhs = False
    template: str

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        column, parameters = self.process_lhs(compiler, connection)
        return self.template.format(column), (*parameters, self.rhs)


@MolField.register_lookup
class Matches(CartridgeLookup):
    """`mol__matches="[OX2H]c"`: contains the SMARTS pattern."""

    lookup_name = "matches"
    template = "{} @> qmol_from_smarts(%s::cstring)"


@FingerprintField.register_lookup
class Similar(CartridgeLookup):
    """`fingerprint__similar=bits`: reaches the transaction's `rdkit.tanimoto_threshold`."""

    lookup_name = "similar"
    template = "{} %% bfp_from_binary_text(%s)"


class Tanimoto(models.Func):
    function = "tanimoto_sml"
    output_field = models.FloatField()

    def __init__(self, column: str, bits: bytes) -> None:
        super().__init__(column, fingerprint_of(bits))


def fingerprint_of(bits: bytes) -> models.Func:
    return models.Func(models.Value(bits), function="bfp_from_binary_text", output_field=FingerprintField())


def mol_of(smiles: str) -> models.Func:
    template = "mol_from_smiles(textout(%(expressions)s))"
    return models.Func(models.Value(smiles), template=template, output_field=MolField())


def set_for_transaction(settings: dict[str, Any]) -> None:
    """Never for the connection, which the next request inherits."""
    assert connection.in_atomic_block
    with connection.cursor() as cursor:
        calls = ", ".join(["set_config(%s, %s, true)"] * len(settings))
        cursor.execute(f"SELECT {calls}", [str(part) for setting in settings.items() for part in setting])
