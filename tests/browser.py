"""A real headless Chromium. Import `browser` and `page` into a test module to use them."""

import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    """The Chromium or Chrome on PATH."""
    program = next(filter(None, map(shutil.which, ("chromium", "google-chrome", "chrome"))), None)
    if program is None:
        pytest.skip("no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """A tab that fails its test on a script error or a dialog, which only markup could open."""
    tab = browser.new_page(viewport={"width": 1200, "height": 900})
    problems = []
    tab.on("pageerror", lambda error: problems.append(error.message))
    tab.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    yield tab
    tab.close()
    assert not problems
