import shutil
from importlib import resources

import pytest
from django.db import connections
from playwright.sync_api import expect, sync_playwright

from core import jobs
from eudio.backups import rotation
from harness.lab import Lab


@pytest.fixture
def lab():
    with Lab() as made:
        yield made


@pytest.fixture
def lab_data(lab_data):
    jobs.run(rotation.request_backup().id)
    return lab_data


@pytest.fixture
def small_catalogue(file):
    lines = (resources.files("rdkit") / "Data/NCI/first_5K.smi").read_text().splitlines()
    return file("\n".join(line.split()[0] for line in lines[:120]), "shelf.smi")


@pytest.fixture
def page():
    """A page in Chromium. A script error or a failing request to the site fails the test."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on the PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        faults = []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("response", lambda response: response.status >= 400 and faults.append(response.url))
        page.on(
            "request", lambda request: request.url.startswith(("http://127.", "data:")) or faults.append(request.url)
        )
        yield page
        browser.close()
    assert not faults


@pytest.fixture
def site(live_server, transactional_db, person, page, monkeypatch):
    """The address of the site, at which the page is logged in as a technician."""
    # Playwright keeps an event loop, which Django takes for async code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    address = live_server.url.replace("localhost", "127.0.0.1")
    session = person("Technician").cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": address}])
    yield address
    connections.close_all()
