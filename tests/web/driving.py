"""The real server and the real browser, for the tests, the benchmark and the pictures."""

import csv
import re
import shutil
import subprocess
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright
from support import COMMAND, ROOT

from lean_log.model.schema import COLUMNS

EXAMPLE = ROOT / "logs/example.csv"
CHROMIUM = shutil.which("chromium")
# Only a failing test waits this long.
PATIENCE_MS = 60_000


@contextmanager
def serving(*arguments, command=(*COMMAND, "web"), port=0):
    """The address of a running `l-log web`."""
    full = [*command, *map(str, arguments), "--no-open", f"--port={port}"]
    with subprocess.Popen(full, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM) as browser:
        yield browser


def new_page(browser, width=1280, height=860, **options):
    settings = {"locale": "en-US", "timezone_id": "UTC", **options}
    page = browser.new_page(viewport={"width": width, "height": height}, **settings)
    page.set_default_timeout(PATIENCE_MS)
    return page


def visit(page, address, route):
    """Load a view afresh, and wait until it is drawn."""
    page.goto("about:blank")
    page.goto(f"{address}#/{route}")
    page.locator("main[aria-busy=false]").wait_for()


def write_rows(path, rows):
    """A log of these rows. By default row N has the id eN and the name "Entry N", and comes at minute N."""
    path.parent.mkdir(parents=True, exist_ok=True)
    columns = dict.fromkeys([*COLUMNS, *(column for row in rows for column in row)])
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        for n, row in enumerate(rows):
            usual = {"id": f"e{n}", "name": f"Entry {n}", "problem": "A problem", "solution": "A solution"}
            writer.writerow({**usual, "created-at": f"2026-01-05T{n // 60:02}:{n % 60:02}:00.000Z", **row})
    return path


def expect_names(page, names):
    """The entries on show, in order, in any view."""
    expect(page.locator("main a.opens")).to_have_text(names)


def numbered(*numbers):
    return [f"Entry {n}" for n in numbers]
