"""Logs as spreadsheets, editors, merges and crashes leave them."""

import csv
import io
import re

import pytest
from support import ROOT, rows, shared

from lean_log import LogFormatError, open_log

CLEAN = (ROOT / "logs/example.csv").read_text("utf-8")
HEADER, *LINES = CLEAN.splitlines(keepends=True)
TABLE = list(csv.reader(io.StringIO(CLEAN)))
EXPECTED = [{column: cell for column, cell in row.items() if cell} for row in rows(CLEAN)]


def saved(table, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(table)
    return text.getvalue()


VARIANTS = {
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "semicolons": saved(TABLE, delimiter=";"),
    "tabs": saved(TABLE, delimiter="\t"),
    "sep line": "sep=;\n" + saved(TABLE, delimiter=";"),
    "all quoted": saved(TABLE, quoting=csv.QUOTE_ALL),
    "header words": HEADER.replace("-", " ").title() + "".join(LINES),
    "reversed columns": saved([row[::-1] for row in TABLE]),
    "title": "My log,,\n\n" + CLEAN,
    "fence": f"```csv\n{CLEAN}```\n",
    "blank rows": HEADER + "\n,,,\n  \n".join(LINES) + ",,,,\n\n",
    "spaces": "".join(", ".join(saved([[cell]]).strip() for cell in row) + "\n" for row in TABLE),
    "extra column": saved([[*row, "note"] for row in TABLE]),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "offsets": re.sub(r"T(\d\d)(:[\d:.]+)Z", lambda m: f" {int(m[1]) + 2:02}{m[2]}+02:00", CLEAN),
    "spelled dates": re.sub(r"2026-03-(\d\d)T([\d:.]+)Z", r"\1 March 2026 \2 GMT", CLEAN),
}


def read(path):
    notes = []
    return [entry.to_dict() for entry in open_log(path, on_note=notes.append)], notes


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_reads_and_grows_like_the_clean_file(folder, variant):
    path = folder.write("log.csv", VARIANTS[variant])
    assert read(path) == (EXPECTED, [])
    log = open_log(path)
    assert log.get("last").to_dict() == EXPECTED[-1]
    added = log.add("a;b\tc", 'x, "y"', tags=["p", "q"], diff=False)
    assert read(path) == ([*EXPECTED, added.to_dict()], [])
    assert path.read_bytes().startswith(VARIANTS[variant].removesuffix("```\n").encode())


def test_add_keeps_the_files_dialect(folder):
    path = folder.write("log.csv", saved(TABLE, delimiter=";", lineterminator="\r\n"))
    open_log(path).add("Name", "a,b", id="new-1", diff=False)
    assert re.search(rb"\r\nnew-1;Name;;a,b;[^\n]*\r\n$", path.read_bytes())


def test_widening_keeps_ids_own_columns_and_cells_past_the_header(folder):
    path = folder.write("log.csv", "name,problem,owner\nA,p,team\nA,p,team\nB,q,,spare\n")
    log = open_log(path)
    before = list(log)
    added = log.add("C", "r", model="m", diff=False)
    after = list(log)
    assert len({entry.id for entry in before}) == 3
    assert [entry.to_dict() for entry in after] == [entry.to_dict() for entry in [*before, added]]
    assert [list(entry.extra.values()) for entry in after] == [["team"], ["team"], ["spare"], []]


def test_a_row_without_name_or_problem_is_shown(folder):
    folder.write("logs/chat.csv", HEADER + "id-1,,,,solved,,,,,,,,2026-01-01T00:00:00.000Z,,,\n")
    assert [entry["solution"] for entry in folder.entries()] == ["solved"]


DAMAGE = {
    "unclosed quote": 'id-9,Torn,"a,b',
    "stray opening quote": 'id-9,"Name,,p,,,,,,,,,2026-01-01T00:00:00.000Z,,,',
    "stray inner quote": 'id-9,5" disk,,p,,,,,,,,,2026-01-01T00:00:00.000Z,,,',
    "conflict marker": "<<<<<<< HEAD",
    "second header": HEADER.strip(),
    "nul padding": "\0" * 50,
    "short row": "id-9,Name,tag",
    "long row": "id-9,Name" + ",x" * 20,
    "torn character": "id-9,Caf\udcc3",
}


@pytest.mark.parametrize("place", [3, len(LINES)])
@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_costs_no_intact_row(folder, damage, place):
    text = "".join([HEADER, *LINES[:place], DAMAGE[damage] + "\n" * (place == 3), *LINES[place:]])
    path = folder.write("log.csv", text.encode(errors="surrogateescape"))
    log = open_log(path)
    added = log.add("After", "it, works", diff=False).to_dict()
    entries, notes = read(path)
    assert [entry for entry in entries if entry["id"] != "id-9"] == [*EXPECTED, added]
    assert f"line {place + 2}:" in notes[0]
    assert log.get("last").to_dict() == added
    assert place + 2 in [problem.line for problem in log.check()]

    damaged = path.read_bytes()
    repair = log.fix()
    assert repair.backup.read_bytes() == damaged
    assert {entry.id for entry in log} == {entry["id"] for entry in entries}
    assert {problem.kind for problem in log.check()} <= {"bad-time", "dangling-link"}


def test_a_row_behind_nul_padding_on_one_line_is_read(folder):
    path = folder.write("log.csv", HEADER + LINES[0] + "id-9,Torn" + "\0" * 9 + "".join(LINES[1:]))
    assert [entry for entry in read(path)[0] if entry["id"] != "id-9"] == EXPECTED


def test_two_stray_quotes_do_not_swallow_the_rows_between(folder):
    names = ['"One', "Two", 'Three"']
    text = "".join(f"id-{n},{name},,p,,,,,,,,,2026-01-01T00:00:00.000Z,,,\n" for n, name in enumerate(names))
    entries, notes = read(folder.write("log.csv", HEADER + text))
    assert [entry["id"] for entry in entries] == ["id-0", "id-1", "id-2"]
    assert notes


def test_check_names_each_kind_of_problem_and_fix_sorts_by_time(folder):
    bad_time = LINES[10].replace("2026-03-13T15:19:23.094Z", "01/02/2026")
    folder.write("logs/chat.csv", "".join(["Title\n", HEADER, LINES[2], LINES[0], LINES[0], bad_time]))
    folder.write("logs/diff/gone.diff", "")
    found = rows(folder.run("check", code=1).stdout)
    assert {row["problem"] for row in found} == {"dangling-link", "duplicate-id", "bad-time", "orphan-diff"}
    assert "day/month" in folder.run("list").stderr
    report = folder.run("check", "--fix", code=1).stdout
    assert "'Title',only in the backup" in report
    assert folder.log.read_text("utf-8") == "".join([HEADER, LINES[0], bad_time, LINES[2]])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_and_converted(folder, encoding):
    content = CLEAN.encode(encoding)
    folder.write("logs/chat.csv", content)
    for command in (["list"], ["add", "x", "--problem=y"]):
        assert "--fix --encoding NAME" in folder.run(*command, code=1).stderr
    assert folder.log.read_bytes() == content
    folder.run("check", "--fix", "--encoding", encoding)
    assert folder.log.read_text("utf-8") == CLEAN


@pytest.mark.parametrize(
    "command", [["list"], ["add", "x", "--problem=y"], ["check", "--fix"], ["remove", "0"]]
)
def test_a_foreign_csv_is_refused_untouched(folder, command):
    folder.write("logs/chat.csv", "id,name,email,created_at\n1,Shop,a@example.com,2026-01-01\n")
    before = folder.log.read_bytes()
    assert "not a lean log" in folder.run(*command, code=1).stderr
    assert folder.log.read_bytes() == before


def test_a_log_over_the_size_limit_is_refused(folder):
    with folder.write("log.csv", CLEAN).open("r+b") as file:
        file.truncate(2**30 + 1)
    with pytest.raises(LogFormatError, match="1 GB"):
        open_log(folder.root / "log.csv").get("last")


def test_every_real_log_reads_whole_and_keeps_its_ids_after_an_add(folder):
    for source in csv.DictReader(shared("real-logs/SOURCES.tsv").read_text().splitlines(), delimiter="\t"):
        content = shared("real-logs/" + source["file"]).read_bytes()
        path = folder.write(source["file"], content)
        before = read(path)[0]
        assert len({entry["id"] for entry in before}) == int(source["rows"])
        for entry, row in zip(before, rows(content.decode()), strict=True):
            cells = {cell.strip().replace("\n", "\\n") for cell in row.values()} - {""}
            assert cells <= set(entry.values())
        added = open_log(path).add("New", "Problem", created_by_agent="a", diff=False)
        assert read(path)[0] == [*before, added.to_dict()]


def test_stray_quotes_in_a_log_without_ids_cost_no_row(folder):
    names = ['"One', "Two", 'Three"', '"Save" button is dead']
    text = "name,problem,created-at\n" + "".join(f"{name},p,2026-01-01\n" for name in names)
    entries, _ = read(folder.write("log.csv", text))
    assert [entry["name"] for entry in entries] == ["One", *names[1:]]
