"""Gives the models and blind tests of format 1 what they meant then.

It repeats the constants of that version, so that no later change to the code can alter it.
"""

from collections import defaultdict
from typing import Any

from django.db import migrations

EFFICIENCY, LOGARITHM = {"highest": 100.0, "origin": 150.0}, {"highest": None, "origin": None}
# By learner, which in format 1 names the recipe: its label, and what validation trained.
RECIPES = {
    "blend": ("best: solution chemistry, with concentration and related assays", {"trees": 40}),
    "networks": ("paper: its vote and networks, in minutes", {"seeds": 10}),
    "searched_networks": ("search: as paper, with a search for the architecture", {"seeds": 10}),
    "ordinal_networks": ("ordinal: as paper, on five ordered classes", {"seeds": 10}),
    "kernel_ridge": ("exchem: kernel ridge regression on SOAP similarities", {}),
    "reaction_blend": ("best: the reaction centre and the conditions, in a Gaussian process and trees", {"trees": 40}),
    "random_forest": ("tutorial: paths of the condensed graph, in a random forest", {}),
}
POOLS = {"blend": "solution+2d", "kernel_ridge": "soap", "reaction_blend": "cgr_centre", "random_forest": "cgr_paths"}
SOLUTION_DESCRIPTORS = 37
CONSTANTS = {
    "blend": {"half_m": 0.005, "trace": 0.3, "reach": 1.5, "furthest": 3}
    | {"noise": 0.125, "largest_residual": 2.5, "own_trend": 0.1, "own_peculiarity": 0.5},
    "reaction_blend": {
        "trees_share": 0.3,
        "solvent_lengths": [
            *(0.33914970, 0.21148939, 2.63401460, 1.78121029, 1.06763561, 2.36672393, 0.22145243),
            *(2.03508166, 1.52727817, 1.35232886, 0.62861318, 1.42658842, 1.27738269),
        ],
        "room_k": 298.15,
        "unit_of_inverse_k": 0.0005,
        "outlier": 2.0,
    },
}
SCALES = (
    *("polarizability1", "polarizability2", "permittivity1", "permittivity2", "permittivity3", "permittivity4"),
    *("perm_polar", "kt_alpha", "kt_beta", "kt_pi", "spp", "sb", "sa"),
)
GUARDED = ("trainedmodel", "promotion", "blindtest", "candidate", "sealedprediction")


def fill(apps: Any, schema_editor: Any) -> None:
    schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")
    for table in GUARDED:
        schema_editor.execute(f"ALTER TABLE modelling_{table} DISABLE TRIGGER USER")
    fill_models(apps)
    fill_promotions(apps)
    fill_blind_tests(apps)
    for table in GUARDED:
        schema_editor.execute(f"ALTER TABLE modelling_{table} ENABLE TRIGGER USER")


def as_of(apps: Any, app: str, model: str, row_id: int, when: Any) -> Any:
    """The first change after that moment has kept the row as it was."""
    events = apps.get_model(app, f"{model}Event").objects.filter(pgh_obj=row_id, pgh_created_at__gt=when)
    kept = events.exclude(pgh_label="insert").order_by("pgh_id").first()
    return kept or apps.get_model(app, model).objects.get(id=row_id)


def fill_models(apps: Any) -> None:
    for model in apps.get_model("modelling", "TrainedModel").objects.defer("weights", "validation"):
        label, in_validation = RECIPES[model.learner]
        of_reactions = model.learner in ("reaction_blend", "random_forest")
        model.definition = {
            "label": label,
            "learner": model.learner,
            "features": POOLS.get(model.learner) or model.feature_set.selection,
            "pooled": model.learner == "blend",
            "key_descriptors": model.descriptors[:SOLUTION_DESCRIPTORS] if model.learner == "blend" else [],
            "in_validation": in_validation,
            "scale": LOGARITHM if of_reactions else EFFICIENCY,
        }
        model.parameters |= CONSTANTS.get(model.learner, {})
        model.methods["learner"] = "1"
        if model.learner == "kernel_ridge":
            year, month, patch = model.libraries["rdkit"].split(".", 2)
            model.methods["soap"] = f"1 on 2 rdkit-{year}.{int(month):02}.{patch}"
        if of_reactions:
            model.solvents = learnt_solvents(apps, model)
        model.save(update_fields=["definition", "parameters", "methods", "solvents"])


def learnt_solvents(apps: Any, model: Any) -> dict[str, Any]:
    frozen = dict(model.dataset.rows.values_list("conditions__solvent", "conditions__scales"))
    found = {}
    for solvent_id in apps.get_model("registry", "Solvent").objects.values_list("id", flat=True):
        then = as_of(apps, "registry", "Solvent", solvent_id, model.dataset.created_at)
        scales = frozen.get(then.name) or [getattr(then, name) for name in SCALES]
        found[str(solvent_id)] = {"name": then.name, "weight": then.weight, "density": then.density, "scales": scales}
    return found


def fill_promotions(apps: Any) -> None:
    latest: dict[int, Any] = {}
    for promotion in apps.get_model("modelling", "Promotion").objects.order_by("id"):
        previous = latest.get(promotion.assay_id)
        if promotion.reason.startswith("rolled back"):
            while previous and previous.model_id != promotion.model_id:
                previous = previous.previous
        promotion.previous = previous.previous if previous and previous.model_id == promotion.model_id else previous
        frozen_by_then = promotion.assay.datasets.filter(created_at__lte=promotion.created_at)
        promotion.data_hash = frozen_by_then.latest("id").hash
        promotion.save()
        latest[promotion.assay_id] = promotion


def conditions_as_of(apps: Any, assay_id: int, when: Any) -> tuple[dict[str, Any], float]:
    assay = as_of(apps, "experiments", "Assay", assay_id, when)
    material = as_of(apps, "experiments", "Material", assay.material_id, when)
    protocol = as_of(apps, "experiments", "Protocol", assay.protocol_id, when)
    conditions = {"material_id": assay.material_id, "material": material.name}
    conditions |= {name: getattr(material, name) for name in ("metal", "alloy", "chip_batch")}
    conditions |= {name: getattr(protocol, name) for name in ("method", "medium", "volume_ml", "ph", "duration_h")}
    return conditions, protocol.concentration_M


def fill_blind_tests(apps: Any) -> None:
    tests = apps.get_model("modelling", "BlindTest").objects.all()
    for test in tests:
        test.conditions, _ = conditions_as_of(apps, test.assay_id, test.created_at)
        test.save()
        for candidate in test.candidates.all():
            sealed_at = candidate.predictions.earliest("id").sealed_at
            _, candidate.concentration_M = conditions_as_of(apps, test.assay_id, sealed_at)
            results = test.assay.results.filter(compound=candidate.compound_id)
            candidate.results = [listing(apps, test, result) for result in results]
            candidate.save()
        fill_knowledge(apps, test)
    if tests:
        apps.get_model("core", "Job").objects.create(kind="rescore_all", title="Score the blind tests by today's rules")


def listing(apps: Any, test: Any, result: Any) -> dict[str, Any]:
    entered = apps.get_model("experiments", "ResultEvent").objects.filter(pgh_obj=result.id).earliest("pgh_id")
    then, _ = conditions_as_of(apps, test.assay_id, entered.pgh_created_at)
    other_conditions = [
        f"the {name.replace('_', ' ')} {then[name]} instead of {sealed}"
        for name, sealed in test.conditions.items()
        if name != "material" and sealed != "" and then[name] != sealed
    ]
    figures = {"id": result.id, "value": result.value, "concentration_M": result.concentration_M}
    return figures | {"reported": result.origin == "reported", "other_conditions": other_conditions, "fault": ""}


def fill_knowledge(apps: Any, test: Any) -> None:
    predictions = apps.get_model("modelling", "SealedPrediction").objects.filter(candidate__blind_test=test)
    models = apps.get_model("modelling", "TrainedModel").objects.filter(id__in=predictions.values("model"))
    for model in models.defer("weights", "validation"):
        rows = model.dataset.rows.all() if model.learner == "blend" else model.dataset.rows.filter(auxiliary=False)
        known = defaultdict(list)
        for row in rows.select_related("assay"):
            known[row.group].append(
                {"assay_id": row.assay_id, "assay": row.assay.name, **row.conditions, "value": row.value}
            )
        for sealed in predictions.filter(model=model).select_related("candidate__compound"):
            sealed.known_from = known[sealed.candidate.compound.inchikey[:14]]
            sealed.save()


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0003_parcels_and_pulses"),
        ("experiments", "0003_reactions"),
        ("modelling", "0004_sealed_meaning"),
        ("registry", "0005_solvents"),
    ]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
