from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex, GistIndex, HashIndex, OpClass
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower, Now

from core import audit
from core.constraints import Range, ranges, unique_name
from registry.cartridge import FingerprintField, MolField
from registry.chemistry import form_names, identifiers, parents, substances
from registry.chemistry.solvents import SCALES, Liquid


@audit.tracked(creation=False, exclude=["inchi_key", "tautomer_key", "proton_key", "rules", "elements"])
class Compound(models.Model):
    """One parent structure. A polymer, an extract or a product has none, and its SMILES is empty."""

    name = models.TextField(blank=True)
    smiles = models.TextField("SMILES")
    formula = models.TextField()
    weight = models.FloatField("weight (g/mol)", null=True, db_index=True)
    elements = ArrayField(models.CharField(max_length=3))
    inchikey = models.CharField("InChIKey", max_length=27, db_collation="C")
    # The keys of chemistry.identity. An alias whose structure was wrong has none.
    inchi_key = models.UUIDField(unique=True, null=True)
    tautomer_key = models.UUIDField(unique=True, null=True)
    proton_key = models.UUIDField(null=True)
    rules = models.TextField(help_text="The versions of the identity rules and of RDKit that made the keys.")
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="aliases", db_index=False)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        indexes = [
            models.Index(fields=["inchikey"], name="compound_inchikey"),
            models.Index(fields=["merged_into"], name="compound_aliases", condition=Q(merged_into__isnull=False)),
        ]
        constraints = [
            models.UniqueConstraint(fields=["proton_key"], name="one_proton_key", condition=Q(proton_key__isnull=False))
        ]

    def __str__(self) -> str:
        return f"{self.code} {self.name}".strip()

    @property
    def code(self) -> str:
        return identifiers.code(self.id)

    @property
    def skeleton(self) -> str:
        return self.inchikey[: identifiers.SKELETON]

    def name_for(self, form: str, parents_per_formula: int = 1) -> str:
        """Its name, unless that is plainly the name of another salt or hydrate."""
        wrong = self.smiles and form_names.contradicts(self.name, form, parents_per_formula, self.formula)
        return "" if wrong else self.name

    def name_for_salt(self, salt: str) -> str:
        """The same for a result, to which water makes no difference."""
        named = form_names.salt_named(self.name) if self.smiles else ""
        is_this_salt = parents.parts_of(named).keys() == parents.parts_of(salt).keys()
        return self.name if not named or is_this_salt else self.name_for(salt)


class Merge(models.Model):
    """That one compound became an alias of another, with all that it takes to undo that."""

    alias = models.ForeignKey(Compound, models.PROTECT, related_name="merges")
    kept = models.ForeignKey(Compound, models.PROTECT, related_name="absorbed")
    moved = models.JSONField(default=dict, help_text="Each app notes here what it moved.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Merge of {self.alias} into {self.kept}"


class Structure(models.Model):
    """What the cartridge searches: a narrow table, so that these types stay out of forms, history and the API."""

    compound = models.OneToOneField(Compound, models.CASCADE, primary_key=True, related_name="structure")
    mol = MolField(null=True)
    fingerprint = FingerprintField()

    class Meta:
        indexes = [
            GistIndex(fields=["mol"], name="structure_mol"),
            GistIndex(fields=["fingerprint"], name="structure_fingerprint"),
        ]

    def __str__(self) -> str:
        return f"Structure of {self.compound}"


@audit.tracked(creation=False, exclude=["key", "form", "from_dictionary"])
class Synonym(models.Model):
    """Each name of a compound, the one that it is shown by included."""

    compound = models.ForeignKey(Compound, models.CASCADE, related_name="synonyms")
    name = models.TextField()
    key = models.TextField()
    form = models.TextField(null=True, help_text="Of the batch that it came with, if it did.")  # noqa: DJ001 (empty is the parent)
    from_dictionary = models.BooleanField(default=False, db_default=False)

    class Meta:
        ordering = ["id"]
        indexes = [
            HashIndex(fields=["key"], name="synonym_key"),
            GinIndex(OpClass(Lower("name"), "gin_trgm_ops"), name="synonym_trigrams"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def audit_label(self) -> str:
        return f"name '{self.name}'"


@audit.tracked(creation=False, exclude=["row_key"])
class Batch(models.Model):
    """A bottle of a compound."""

    compound = models.ForeignKey(Compound, models.CASCADE, related_name="batches")
    label = models.TextField("name", blank=True, help_text="As it stands on the bottle.")
    submitted = models.TextField("structure as submitted")
    smiles = models.TextField("SMILES", help_text="With counter-ions and solvent.")
    form = models.TextField(blank=True, help_text="What one parent comes with, such as '2 Na, H2O'.")
    formula_weight = models.FloatField("formula weight (g/mol)", null=True)
    parents_per_formula = models.PositiveSmallIntegerField()
    cas = models.CharField("CAS number", max_length=20, blank=True)
    supplier = models.CharField(blank=True)
    supplier_code = models.CharField("catalogue number", blank=True)
    lot = models.CharField(blank=True)
    purity_percent = models.FloatField("purity (%)", null=True, blank=True)
    extra = models.JSONField("other columns", default=dict, blank=True)
    row_key = models.UUIDField(null=True, editable=False, help_text="A hash of the file's row that it came from.")
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        verbose_name_plural = "batches"
        indexes = [
            models.Index(fields=["row_key"], name="batch_row_key", condition=Q(row_key__isnull=False)),
            HashIndex(fields=["cas"], name="batch_cas", condition=~Q(cas="")),
            HashIndex(fields=["supplier_code"], name="batch_supplier_code", condition=~Q(supplier_code="")),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(purity_percent__gt=0, purity_percent__lte=100),
                name="purity_in_percent",
                violation_error_message="The purity must be above 0 and at most 100 %.",
            )
        ]

    def __str__(self) -> str:
        return f"{identifiers.code(self.compound_id)} {self.description}".strip()

    @property
    def name(self) -> str:
        return self.label or self.compound.name_for(self.form, self.parents_per_formula)

    @property
    def description(self) -> str:
        """Its name, with all that tells it from the compound's other bottles."""
        parts = (self.form, self.supplier, self.lot and f"lot {self.lot}", self.cas and f"CAS {self.cas}")
        details = "; ".join(filter(None, parts))
        return f"{self.name} ({details})".strip() if details else self.name

    @property
    def grams_per_mole(self) -> float | None:
        """Of parent."""
        return self.formula_weight and self.formula_weight / self.parents_per_formula

    @property
    def doubts(self) -> list[str]:
        """Why a mass worked out from its formula weight may be wrong."""
        if not self.smiles:
            return []
        found = [substances.charge_remark(self.smiles)]
        if form_names.contradicts(self.label, self.form, self.parents_per_formula, self.compound.formula):
            found.append(
                f"Its name is that of another form than its structure ({self.form or 'the parent'}), "
                "and the formula weight is the structure's."
            )
        return list(filter(None, found))

    @property
    def audit_label(self) -> str:
        return f"batch {self.label or self.id}"


class Catalogue(models.Model):
    """A supplier's list."""

    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    is_example = models.BooleanField(default=False, db_default=False, editable=False)

    class Meta:
        ordering = ["name"]
        constraints = [unique_name("catalogue")]

    def __str__(self) -> str:
        return self.name


class CatalogueEntry(models.Model):
    catalogue = models.ForeignKey(Catalogue, models.CASCADE, related_name="entries", db_index=False)
    compound = models.ForeignKey(Compound, models.CASCADE, related_name="catalogue_entries")
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="catalogue_entries")

    class Meta:
        verbose_name_plural = "catalogue entries"
        constraints = [models.UniqueConstraint(fields=["catalogue", "batch"], name="one_entry_per_batch")]

    def __str__(self) -> str:
        return f"{self.batch} in {self.catalogue}"


@audit.tracked(creation=False)
class Reaction(models.Model):
    """An atom-mapped reaction, as it was first drawn."""

    name = models.TextField(blank=True)
    smiles = models.TextField("reaction SMILES")
    transformation = models.CharField(max_length=32, db_index=True, help_text="The key of its condensed graph.")
    key = models.UUIDField(unique=True, help_text="It also tells stereoisomers and agents apart.")
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.code} {self.name}".strip()

    @property
    def code(self) -> str:
        return identifiers.reaction_code(self.id)


class ReactionStructure(models.Model):
    """What the cartridge searches: each side, and the paths of the condensed graph."""

    reaction = models.OneToOneField(Reaction, models.CASCADE, primary_key=True, related_name="structure")
    reactants = MolField(null=True)
    products = MolField(null=True)
    fingerprint = FingerprintField()

    class Meta:
        indexes = [GistIndex(fields=[name], name=f"reaction_{name}") for name in ("reactants", "products")]

    def __str__(self) -> str:
        return f"Structure of {self.reaction}"


@audit.tracked(creation=False)
class Solvent(models.Model):
    name = models.CharField(max_length=200)
    synonyms = ArrayField(models.CharField(max_length=200), default=list, blank=True)
    weight = models.FloatField("weight (g/mol)", null=True, blank=True, help_text="For mixtures by volume or mass.")
    density = models.FloatField("density (g/mL)", null=True, blank=True, help_text="For mixtures by volume.")
    polarizability1 = models.FloatField(SCALES["polarizability1"])
    polarizability2 = models.FloatField(SCALES["polarizability2"])
    permittivity1 = models.FloatField(SCALES["permittivity1"])
    permittivity2 = models.FloatField(SCALES["permittivity2"])
    permittivity3 = models.FloatField(SCALES["permittivity3"])
    permittivity4 = models.FloatField(SCALES["permittivity4"])
    perm_polar = models.FloatField(SCALES["perm_polar"])
    kt_alpha = models.FloatField(SCALES["kt_alpha"])
    kt_beta = models.FloatField(SCALES["kt_beta"])
    kt_pi = models.FloatField(SCALES["kt_pi"])
    spp = models.FloatField(SCALES["spp"])
    sb = models.FloatField(SCALES["sb"])
    sa = models.FloatField(SCALES["sa"])

    class Meta:
        ordering = [Lower("name")]
        constraints = [
            unique_name("solvent"),
            Range("The weight", 0, 1e6, "g/mol", above=True).constraint("solvent", "weight"),
            Range("The density", 0, 20, "g/mL", above=True).constraint("solvent", "density"),
            *ranges("solvent", {name: Range(label, -2, 3) for name, label in SCALES.items()}),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def liquid(self) -> Liquid:
        return Liquid(self.name, self.weight, self.density, tuple(getattr(self, name) for name in SCALES))
