import pytest

from arena.analysis.standings import compute_standings
from arena.report.contents import gather
from arena.report.page import render_page
from arena.store.sources import load_sources


@pytest.fixture
def visit(browser):
    """Opens a report. Any console message, error, dialog or request for something else fails the test."""
    context = browser.new_context(reduced_motion="reduce", viewport={"width": 1280, "height": 900})
    context.set_default_timeout(120_000)
    faults = []

    def open_report(path, fragment=""):
        page = context.new_page()
        own = ("data:", path.as_uri())
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(path.as_uri() + fragment)
        return page

    yield open_report
    context.close()
    assert faults == []


@pytest.fixture
def page_of(tmp_path):
    """Writes the page of some sources without its charts, which take most of the time."""

    def write(*sources):
        results = load_sources(sources)
        path = tmp_path / "report.html"
        standings = compute_standings(results, for_report=True)
        path.write_text(render_page(gather(results, standings), []), encoding="utf-8")
        return path

    return write
