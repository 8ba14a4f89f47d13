"""The admin's sidebar, in the order of the loop."""

from typing import Any


def _item(title: str, icon: str, model: str, page: str = "") -> dict[str, Any]:
    app, name = model.split(".")
    return {
        "title": title,
        "icon": icon,
        "link": f"/admin/{app}/{name}/{page}",
        "permission": lambda request: request.user.has_perm(f"{app}.view_{name}"),
    }


SIDEBAR = [
    {"items": [{"title": "Home", "icon": "home", "link": "/admin/"}]},
    {
        "title": "Registry",
        "items": [
            _item("Compounds", "hexagon", "registry.compound"),
            _item("Batches", "labs", "registry.batch"),
            _item("Catalogues", "menu_book", "registry.catalogue"),
            _item("Reactions", "trending_flat", "registry.reaction"),
            _item("Solvents", "water_drop", "registry.solvent"),
        ],
    },
    {
        "title": "Bench",
        "items": [
            _item("Assays", "biotech", "experiments.assay"),
            _item("Experiments", "science", "experiments.experiment"),
            _item("Results", "bar_chart", "experiments.result"),
            _item("Compounds × materials", "grid_on", "experiments.result", "overview/"),
            _item("Reaction results", "speed", "experiments.reactionresult"),
            _item("Materials", "grain", "experiments.material"),
            _item("Protocols", "checklist", "experiments.protocol"),
        ],
    },
    {
        "title": "Modelling",
        "items": [
            _item("Datasets", "ac_unit", "modelling.dataset"),
            _item("Feature sets", "how_to_vote", "modelling.featureset"),
            _item("Models", "neurology", "modelling.trainedmodel"),
            _item("Schedules", "schedule", "modelling.schedule"),
            _item("Landscapes", "scatter_plot", "modelling.landscape"),
            _item("Rankings", "sort", "modelling.ranking"),
            _item("Blind tests", "visibility_off", "modelling.blindtest"),
            _item("Descriptor tables", "table", "modelling.descriptortable"),
        ],
    },
    {
        "title": "System",
        "items": [
            _item("Jobs", "pending_actions", "core.job"),
            _item("Imports", "upload", "core.import"),
            _item("Users", "person", "auth.user"),
            _item("Groups", "group", "auth.group"),
            _item("API tokens", "key", "core.token"),
            _item("Backups", "backup", "eudio.backup"),
            {"title": "API", "icon": "api", "link": "/api/docs/"},
        ],
    },
]
