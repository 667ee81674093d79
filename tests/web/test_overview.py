import pytest
from playwright.sync_api import expect

from web.driving import EXAMPLE, expect_names, write_rows


def test_it_counts_the_log_and_each_count_leads_to_its_entries(show, page):
    show(EXAMPLE, "overview")
    expect(page.locator(".tile")).to_have_text(["14 entries", "2 unsolved", "12 files", "3 agents"])
    expect(page.locator("a.bar")).to_have_text(
        ["2Mar 2", "1", "1Mar 4", "2", "1Mar 10", "2", "1Mar 12", "1", "1Mar 16", "1", "1"]
    )
    expect(page.locator(".top-file li").first).to_have_text("shop/db.py3")
    expect_names(page, ["Yen prices show 100 times too low", "payment_events grows without limit"])
    for link, count in (
        (".top-tag a", 6),
        (".top-file a", 3),
        ("a.bar", 2),
        ("a.tile:has-text('unsolved')", 2),
    ):
        page.locator(link).first.click()
        expect(page.locator(".card")).to_have_count(count)
        page.go_back()


def test_spellings_count_as_one(show, page, folder):
    rows = [{"tags": "ui,UI", "files": "./a.py", "created-by-agent": "codex"}, {}]
    rows.append({"tags": "Ui", "files": "A.py", "created-by-agent": "Codex"})
    show(write_rows(folder.log, rows), "overview")
    expect(page.locator(".ranking li")).to_have_text(["Ui2", "A.py2", "Codex2"])


def test_it_follows_the_filters(show, page):
    show(EXAMPLE, "timeline?tag=pricing")
    page.get_by_role("link", name="Overview").click()
    expect(page.locator(".tile").first).to_have_text("5 entries")
    expect_names(page, ["Yen prices show 100 times too low"])


@pytest.mark.parametrize("page", [{"timezone_id": "Asia/Kolkata"}], indirect=True)
def test_the_bars_hold_every_dated_entry_over_any_span(show, page, folder):
    for first in ("2025-10-01", "2021-01-01T23:00:00Z", "1970-01-01", "0001-01-01"):
        rows = [{"created-at": time} for time in (first, "2026-03-31T23:00:00Z", "2026-03-31", "")]
        show(write_rows(folder.root / f"{first[:4]}.csv", rows), "overview")
        expect(page.locator(".activity h2")).to_contain_text("1 entry without a date")
        titles = page.locator("a.bar").evaluate_all("bars => bars.map(bar => bar.title)")
        assert sum(int(title.split()[-2]) for title in titles) == 3, first
