"""Every page and endpoint, with data: they answer the administrator, and nobody without the permission."""

import io

import pytest
from django.contrib import admin
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from core.admin import panels
from eudio.urls import router
from tests import cases

MARKUP = "<script>alert(1)</script>"


@pytest.fixture
def lab_data(manage, ze41, file):
    manage("import_compounds", file(f"smiles,name,{MARKUP}\nCCCO,{MARKUP},{MARKUP}\nC(,,"), "--catalogue", MARKUP)
    manage("import_runs", cases.FOLDER / "runs.csv", "--assay", "ZE41")
    manage("import_results", file(f"smiles,ie,source\nCCCCO,1,{MARKUP}"), "--assay", "ZE41")
    manage("import_descriptors", file(f"name,{MARKUP}\nGlycine,1"), "--table", "T")
    manage("select_features", "--assay", "ZE41", "--pool", "2d", "--seeds", "1", "--folds", "2")
    manage("train", "--assay", "ZE41", "--recipe", "best")
    manage("select_candidates", "--assay", "ZE41", "--catalogue", MARKUP, "--save")


def admin_addresses():
    for model, page in admin.site._registry.items():
        yield panels.list_of(model)
        for button in page._get_base_actions_list():
            yield reverse(f"admin:{button.action_name}")
        for row in {model.objects.first(), model.objects.last()} - {None}:
            yield panels.page_of(row)
            yield panels.page_of(row).replace("/change/", "/history/")
            for button in page._get_base_actions_detail():
                yield reverse(f"admin:{button.action_name}", args=[row.pk])


def api_addresses():
    for prefix, viewset, _ in router.registry:
        yield f"/api/v1/{prefix}/"
        row = viewset.queryset.first()
        if row:
            yield f"/api/v1/{prefix}/{row.pk}/"
        for extra in viewset.get_extra_actions():
            if "get" in extra.mapping and "(" not in extra.url_path and extra.url_path != "rejects" and row:
                yield f"/api/v1/{prefix}/{f'{row.pk}/' * extra.detail}{extra.url_path}/"


def test_every_route_answers_those_who_may_and_keeps_text_as_text(lab_data, admin_client, django_user_model):
    nobody, unentitled = Client(), Client()
    unentitled.force_login(django_user_model.objects.create_user("guest", is_staff=True))
    exports = ["/admin/registry/compound/?export=sdf", "/admin/experiments/result/?export=csv&origin__exact=measured"]
    for address in [*admin_addresses(), *api_addresses(), *exports, "/api/v1/compounds/export/xlsx/"]:
        response = admin_client.get(address)
        assert response.status_code == 200, address
        content = response.getvalue()
        assert "html" not in response["Content-Type"] or MARKUP.encode() not in content, address
        assert nobody.get(address).status_code in (302, 401), address
        assert unentitled.get(address).status_code == 403, address
    for prefix, viewset, _ in router.registry:
        for extra in viewset.get_extra_actions():
            address = f"/api/v1/{prefix}/{'1/' * extra.detail}{extra.url_path}/"
            assert "post" not in extra.mapping or unentitled.post(address).status_code == 403, address
    assert "Glycine" in admin_client.get("/admin/").text
    assert "Glycine" not in unentitled.get("/admin/").text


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
