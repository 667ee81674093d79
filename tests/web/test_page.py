"""What holds in every view: text stays text, and keys, themes and phones work."""

import pytest
from playwright.sync_api import expect

from lean_log.model.schema import COLUMNS
from web.driving import EXAMPLE, write_rows

MARKUP = "<img src=x onerror=alert(1)><!--<script></script><blink>&amp;$data"
VIEWS = ["timeline", "graph", "graph?focus=0", "overview", "entry?id=0"]


def test_markup_shows_as_text_everywhere(show, page, folder):
    every_field = dict.fromkeys([*COLUMNS, MARKUP], MARKUP)
    in_code = {"problem": f"html`{MARKUP}`", "solution": "", "action": f"```html\\n{MARKUP}\\n```"}
    log = write_rows(folder.root / "logs/a&amp;b.csv", [every_field, {**in_code, "causeIds": MARKUP}])
    patch = f"{MARKUP}\ndiff --git a/{MARKUP}.html b/{MARKUP}.html\n@@ -0,0 +1 @@ {MARKUP}\n+{MARKUP}\n"
    folder.write("logs/diff/e1.diff", patch)
    for view in [
        *VIEWS,
        "timeline?q=img script",
        f"timeline?tag={MARKUP.replace('&', '%26')}",
        "entry?id=e1",
    ]:
        show(log, view)
        expect(page.locator("main")).to_contain_text(MARKUP)
        expect(page.locator("img, blink, main script")).to_have_count(0)
    for place in ("dd.problem", "dd.action", ".diff-note", ".path", "tr.hunk", "tr.added"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    expect(page.locator(".log-name")).to_have_text("a&amp;b.csv")


def test_any_id_can_be_opened(show, page, folder):
    ids = ["2", "a b/../c#?&=%", "last", "__proto__", "数"]
    show(write_rows(folder.log, [{"id": name} for name in ids]))
    for n in range(len(ids)):
        page.get_by_text(f"Entry {n}").click()
        expect(page.locator(".entry h1")).to_have_text(f"Entry {n}")
        page.go_back()


def test_the_keyboard_is_enough(show, page):
    show(EXAMPLE)
    page.keyboard.type("/pool")
    page.keyboard.press("Enter")
    expect(page.locator(".card")).to_have_count(4)
    page.keyboard.type("jjk")
    first = page.locator("a.opens").first
    expect(first).to_be_focused()
    name = first.inner_text()
    page.keyboard.press("Enter")
    expect(page.locator(".entry h1")).to_have_text(name)
    page.keyboard.press("Escape")
    expect(first).to_be_focused()
    page.keyboard.press("f")
    expect(page.locator(".is-focus .opens")).to_have_text(name)
    page.keyboard.press("3")
    expect(page.locator(".tile").first).to_have_text("14 entries")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Next and previous entry")


@pytest.mark.parametrize("page", [{"color_scheme": "dark"}], indirect=True)
def test_the_theme_follows_the_system_until_it_is_chosen(show, page):
    show(EXAMPLE)
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 17, 22)")
    page.keyboard.press("t")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 246, 248)")


@pytest.mark.parametrize("page", [{"width": 320, "height": 640, "has_touch": True}], indirect=True)
def test_nothing_is_wider_than_a_phone(show, page, folder):
    wide = dict.fromkeys([column for column in COLUMNS if column != "id"], "W" * 300)
    log = write_rows(folder.log, [wide, {"solution": "", "causeIds": "e0"}])
    folder.write(
        "logs/diff/e0.diff", f"diff --git a/{'x' * 200} b/{'x' * 200}\n@@ -0,0 +1 @@\n+{'y' * 500}\n"
    )
    for view in VIEWS:
        show(log, view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, view
    show(log)
    page.get_by_role("button", name="Filters").tap()
    page.get_by_role("button", name="Unsolved").tap()
    expect(page.locator(".card")).to_have_count(1)


def test_the_page_asks_nobody_else(show, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    for view in VIEWS:
        show(EXAMPLE, view)
    own = page.url.partition("#")[0]
    assert asked and [url for url in asked if not url.startswith((own, "data:"))] == []


def test_an_export_holds_only_the_chosen_entries(page, folder):
    rows = [{"tags": "shared", "solution": ""}, {"name": "Private name", "causeIds": "e0"}]
    folder.write("logs/diff/e1.diff", "Private patch")
    folder.run("export", "html", write_rows(folder.log, rows), "--tag=shared", "--out=page.html")
    assert "Private" not in (folder.root / "page.html").read_text("utf-8")
    page.goto(f"{(folder.root / 'page.html').as_uri()}#/entry?id=e0")
    expect(page.locator(".solved-by")).to_have_text("Solved by an entry outside this page")
    expect(page.get_by_label("Effects")).to_contain_text("not in this page")


def test_an_export_past_the_limit_is_refused(folder):
    with folder.write("logs/diff/e0.diff", "").open("wb") as diff:
        diff.truncate(101 * 2**20)
    result = folder.run("export", "html", write_rows(folder.log, [{}]), "--out=page.html", code=1)
    assert "100 MB" in result.stderr and not (folder.root / "page.html").exists()
