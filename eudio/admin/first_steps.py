"""The home page's guide for a new lab, and the removal of the examples."""

from typing import Any

from django.db.models import Count, Model
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from core.admin import extensions, panels
from core.admin.operations import never, operation
from core.admin.panels import Panel
from eudio import examples
from experiments.models import Assay
from modelling.kinds.compounds import related
from modelling.models import BlindTest
from modelling.services.training import promotion
from registry.models import Catalogue

LITERATURE = (
    "A new material is predicted from the known ones. ExCorr (Winkler et al. 2025) has 868 efficiencies on magnesium. "
    "Eudio does not ship it: its table is in the GitHub repository MatthiasHBusch/CrossAlloyTL, and loads as it is."
)


def _button(text: str, name: str, *row: int, query: str = "") -> str:
    return format_html(
        '<a class="eu-button eu-quiet" href="{}{}">{}</a> ', reverse(f"admin:{name}", args=row), query, text
    )


def _steps() -> list[tuple[bool, str, str, str]]:
    """For each: whether it is done, its title, its explanation, and its buttons."""
    real = Assay.objects.filter(kind=Assay.Kind.COMPOUNDS, is_example=False)
    # An import describes a protocol without a concentration, so these are the assays that somebody has set up.
    own = real.exclude(protocol__concentration_M=None).order_by("id").first()
    described = own is not None and bool(own.material.metal)
    adding = [
        _button(f"Add {article} {name}", f"experiments_{name}_add")
        for article, name in (("a", "material"), ("a", "protocol"), ("an", "assay"))
    ]
    if own and not described:
        adding = [_button(f"Give {own.material} its metal", "experiments_material_edit", own.material.id)]
    reported = real.filter(results__origin="reported").alias(count=Count("results"))
    testing = ""
    if own and promotion.current_model(own):
        strategy = "panel" if related.of(own).exists() else "bayesian"
        testing = _button(
            f"Select for {own}", "experiments_assay_select_candidates", own.id, query=f"?strategy={strategy}&count=10"
        )
    elif own:
        testing = _button(f"Train a model for {own}", "experiments_assay_train", own.id)
    return [
        (
            described,
            "Your material and protocol",
            "An assay joins the two. Give the material its metal, so that it learns from others on that metal.",
            panels.join(*adding),
        ),
        (
            Catalogue.objects.filter(is_example=False).exists(),
            "A catalogue",
            "Your supplier's list, or your shelf. Names or CAS numbers will do. Prices, pack sizes and H-codes are "
            "used if it has them.",
            _button("Import compounds", "registry_compound_import_compounds"),
        ),
        (
            reported.filter(count__gte=related.FEWEST_COMPOUNDS).exists(),
            "The literature",
            LITERATURE,
            _button("Import results", "experiments_result_import_results"),
        ),
        (
            False,
            "A first panel",
            "Train a model, which needs no results of your own. Its panel is the ten compounds that best "
            "show which known materials yours resembles.",
            testing,
        ),
    ]


def _may_remove(user: Any, assay: Assay | None) -> bool:
    return bool(user.has_perms(examples.PERMISSIONS))


def guide(request: HttpRequest) -> list[Panel]:
    """It goes once the lab has a blind test or an experiment of its own, and has removed the examples."""
    if not request.user.has_perm("experiments.add_assay"):
        return []
    shown = []
    if not (
        BlindTest.objects.filter(assay__is_example=False).exists()
        or Assay.objects.filter(is_example=False, experiments__signed_off_at__isnull=False).exists()
    ):
        lines = (
            ("eu-done" if done else "", title, text, "" if done else buttons) for done, title, text, buttons in _steps()
        )
        steps = format_html_join("", '<li class="{}"><strong>{}</strong><p>{}</p><div>{}</div></li>', lines)
        shown.append(Panel("First steps", format_html('<ol class="eu-guide">{}</ol>', steps)))
    if examples.exist():
        button = (
            _button("Remove the examples", "experiments_assay_remove_examples")
            if _may_remove(request.user, None)
            else ""
        )
        names = [*Assay.objects.filter(is_example=True), *Catalogue.objects.filter(is_example=True)]
        links = format_html_join(" and ", "{}", ((panels.link(one),) for one in names))
        text = " are here to practise on. Other assays learn the published results, and nothing that you add. "
        shown.append(Panel("Examples", panels.join(links, text, button)))
    return shown


@operation(
    "Remove the examples",
    permission=_may_remove,
    icon="delete",
    on_list=True,
    offered=never,
    explanation="This cannot be undone. The command load_study brings the published results back.",
    preview=lambda request, row: [Panel("What goes", panels.bullets(examples.what_goes()))],
)
def remove_examples(self: Any, request: HttpRequest) -> Model:
    return examples.request_removal()


extensions.add_operations(Assay, remove_examples)
