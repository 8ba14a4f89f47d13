"""Every page and endpoint, with data: each answers the roles that may use it, and nobody else."""

import io
from fnmatch import fnmatch

from django.contrib import admin
from django.contrib.auth.models import Permission
from django.core.management import call_command
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from core.admin import panels
from eudio.urls import router
from harness.routes import routes
from tests import cases

PUBLIC = {"/", "/health/", "/admin/login/", "/admin/logout/"}
ONLY_LOOKING = {
    *(
        "history",
        "status",
        "download",
        "attachments",
        "picture.svg",
        "bench-sheet",
        "order-list",
        "manifest",
        "archive",
    ),
    *("predict", "compare", "card", "nearest", "paste", "translate", "overview", "contradictions"),
}
# The first match says who may: Viewer, Technician, Modeller, Administrator. Jobs and tokens go by row, in test_people.
WRITERS = {
    "core.token *": "VTMA",
    "core.import *": "TMA",
    "* freeze": "MA",
    "* train": "MA",
    "* select-candidates": "MA",
    "* draw-landscape": "MA",
    "* rank-catalogue": "MA",
    "* relate": "MA",
    "* remove-examples": "A",
    "* supply-geometry": "MA",
    "modelling.blindtest drop": "TMA",
    "modelling.blindtest unmark-insoluble": "TMA",
    "modelling.blindtest mark-ordered": "TMA",
    "modelling.blindtest set-up": "TA",
    "modelling.*": "MA",
    "registry.catalogue *": "TMA",
    "registry.* add": "TMA",
    "registry.* import*": "TMA",
    "experiments.result *": "TMA",
    "experiments.reactionresult *": "TMA",
    "experiments.assay add": "TMA",
    "experiments.material add": "TMA",
    "experiments.protocol add": "TMA",
    "registry.*": "TA",
    "experiments.*": "TA",
    "*": "A",
}
# These refuse some rows of `lab_data`: a blind test that is not yet scored, or an assay of reactions.
FOR_SOME_ROWS = ("/archive/", "/assay-archives/", "/related-assays/")


def deed(route, method):
    """The same word for the same thing in the admin and over REST, or None if nothing is written."""
    word = route.last_word
    if route.model is None or word in ONLY_LOOKING:
        return None
    if route.pattern.startswith("/api/"):
        if method == "get":
            return None
        if "/related-assays/" in route.pattern:
            return "relate"
        plain = route.pattern.removesuffix("<pk>/").count("/") == 4
        return {"post": "add", "delete": "delete"}.get(method, "change") if plain else word
    return None if word == route.model._meta.model_name or (word, method) == ("change", "get") else word


def entitled(route, method):
    label = route.model._meta.label_lower if route.model else ""
    if word := deed(route, method):
        return next(roles for pattern, roles in WRITERS.items() if fnmatch(f"{label} {word}", pattern))
    return "A" if label.startswith(("auth.", "eudio.")) else "VTMA"


def attempt(client, method, address):
    with transaction.atomic():
        response = getattr(client, method)(address)
        response.body = response.getvalue()
        transaction.set_rollback(True)
    return response


def test_every_route_answers_the_roles_that_may_use_it_and_keeps_text_as_text(lab_data, person):
    people = {role[0]: person(role) for role in ("Viewer", "Technician", "Modeller", "Administrator")}
    stranger, guest = Client(), person()
    faults = []

    def check(holds, *what):
        faults.extend([] if holds else [" ".join(map(str, what))])

    for route in routes():
        addresses = [route.address(row_id) for row_id in route.end_ids()]
        assert addresses, f"`lab_data` has no row for {route.pattern}"
        for method in route.methods if route.pattern not in PUBLIC else ():
            address, writes = addresses[0], deed(route, method)
            if method == "post" and not writes and route.pattern.startswith("/admin/"):
                continue
            for client in (stranger, guest) if route.model else (stranger,):
                refused = attempt(client, method, address)
                to_login = refused.get("Location", "").startswith("/admin/login/")
                check(to_login or refused.status_code in (401, 403), "without a role:", method, address)
            if writes and route.model._meta.label_lower in ("core.job", "core.token"):
                continue
            # Some things nobody may do, such as editing a dataset.
            possible = attempt(people["A"], method, address).status_code != 403 if writes else True
            check(possible or route.pattern.startswith("/admin/"), "A", method, address)
            for initial in "VTM" if writes or "<" not in route.pattern else "V":
                status = attempt(people[initial], method, address).status_code
                allowed = possible and initial in entitled(route, method)
                check(status < 500 and (status != 403) == allowed, initial, method, address, status)
            for shape in addresses if method == "get" and possible else ():
                page = attempt(people["A"], method, shape)
                refusals = (302, 400, 404) if any(part in shape for part in FOR_SOME_ROWS) else (403,) if writes else ()
                check(page.status_code in (200, *refusals), "A", shape, page.status_code)
                shown = page["Content-Type"].startswith(("text/html", "image/"))
                check(not shown or lab_data.markup.encode() not in page.body, "unescaped:", shape)
    assert not faults, "\n".join(faults)


def test_exports_and_the_home_page_show_nothing_to_those_who_may_not_see_it(ze41, person):
    viewer, guest = person("Viewer"), person()
    best = ze41.results.latest("value").compound.name.encode()
    guest.user.user_permissions.add(Permission.objects.get(codename="view_catalogue"))
    for address in ("/admin/", "/admin/registry/compound/?export=sdf", "/admin/experiments/result/?export=csv"):
        assert best in viewer.get(address).getvalue()
        assert best not in guest.get(address).getvalue()


def test_wrong_and_forbidden_addresses_say_so(person):
    viewer = person("Viewer")
    assert "Your roles do not allow this" in viewer.get("/admin/auth/user/").text
    assert "nothing at this address" in Client().get("/nowhere").text
    assert viewer.get("/api/v1/nowhere/").json()["detail"].startswith("There is no such address")


def test_deleting_an_assay_in_use_counts_what_protects_it(ze41, admin_client):
    assert "Results: 75" in admin_client.post(f"/admin/experiments/assay/{ze41.id}/delete/", {"post": "yes"}).text
    assert ze41.results.count() == 75


def test_empty_site_has_working_lists_and_forms(admin_client):
    for model in admin.site._registry:
        assert admin_client.get(panels.list_of(model)).status_code == 200
        assert admin_client.get(f"{panels.list_of(model)}add/").status_code in (200, 403)
    assert admin_client.get("/admin/").status_code == admin_client.get("/api/docs/").status_code == 200


def test_lists_make_a_constant_number_of_queries(manage, ze41, file, admin_client):
    def queries():
        lists = [panels.list_of(model) for model in admin.site._registry]
        counts = {}
        for address in [*lists, *(f"/api/v1/{prefix}/" for prefix, _, _ in router.registry)]:
            admin_client.get(address)
            with CaptureQueriesContext(connection) as made:
                admin_client.get(address)
            counts[address] = len(made)
        return counts

    runs = (cases.FOLDER / "runs.csv").read_text()
    for assay in ("ZE41", "Other"):
        manage("import_runs", file(runs), "--assay", assay)
    before = queries()
    for day in "567":
        manage("import_runs", file(runs.replace("-04", f"-0{day}")), "--assay", f"Assay {day}")
    assert queries() == before


def test_schema_is_valid_and_migrations_are_whole(db):
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=io.StringIO())
    call_command("makemigrations", "--check", "--dry-run", stdout=io.StringIO())
