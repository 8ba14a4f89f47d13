"""Single pages in Chromium."""

import pytest
from django.core.files.base import ContentFile
from playwright.sync_api import expect

from core import imports
from experiments.models import Experiment
from experiments.services import bench

SCRIPT = "localStorage.setItem('ran', 'yes')"
UPLOADS = {
    "page.html": f"<html><script>{SCRIPT}</script></html>",
    "picture.svg": f'<svg xmlns="http://www.w3.org/2000/svg"><script>{SCRIPT}</script></svg>',
    'code"\r\nContent-Type: text.js': SCRIPT,
}


def test_uploaded_file_is_saved_and_never_run(ze41, site, page):
    experiment = Experiment.objects.create(assay=ze41, name="Simulated")
    page.goto(f"{site}/admin/")
    for name, content in UPLOADS.items():
        attachment = bench.attach(experiment=experiment, file=ContentFile(content.encode(), name=name))
        upload = imports.upload(kind="compounds", file=ContentFile(content.encode(), name=name), options={})
        for address in (
            f"/admin/experiments/experiment/attachments/{attachment.id}/",
            f"/api/v1/attachments/{attachment.id}/content/",
            f"/admin/core/import/{upload.id}/download/file/",
        ):
            with page.expect_download() as saved:
                page.evaluate("address => { location.href = address }", address)
            assert saved.value.path().read_text() == content
            with pytest.raises(Exception, match="Failed to load script"):
                page.add_script_tag(url=address)
        page.goto(f"{site}/admin/core/import/{upload.id}/preview/")
    assert page.evaluate("localStorage.getItem('ran')") is None


def test_api_reference_works_offline(ze41, site, page):
    """The `page` fixture fails a test that asks for anything outside the site."""
    page.goto(f"{site}/api/docs/")
    page.get_by_placeholder("Filter by tag").fill("results")
    page.locator("#operations-tag-results").click()
    operation = page.locator("#operations-results-results_csv_retrieve")
    operation.get_by_text("/api/v1/results/csv/").click()
    operation.get_by_role("button", name="Try it out").click()
    operation.get_by_role("button", name="Execute").click()
    expect(operation.locator(".live-responses-table")).to_contain_text("results.csv")
