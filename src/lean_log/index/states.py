"""Keeping each entry's stored state equal to what `model.state.decide` says."""

from collections.abc import Collection

from lean_log.index.database import IN_LIST, Database
from lean_log.model.state import SOLVED, Facts, Link, Standing, State, decide

# Any other entry is solved whatever its neighbours say, and passes nothing on from one to another.
_IS_UNSETTLED = """(NOT has_solution OR mark IS NOT NULL
    OR id IN (SELECT old FROM replacements) OR id IN (SELECT new FROM replacements))"""


def stored_standing(state: State, solved_by: str, successors: str) -> Standing:
    if state == "solved" and not solved_by:
        return SOLVED
    return Standing(state, solved_by, tuple(successors.splitlines()))


def settle_all(db: Database) -> None:
    settle(db, db.column(f"SELECT id FROM entries WHERE {_IS_UNSETTLED}"))


def settle(db: Database, changed_ids: Collection[str]) -> None:
    """Decide again for these entries, and for as many around them as they can bear on."""
    causes: set[Link] = set()
    replacements: set[Link] = set()
    region: set[str] = set()
    frontier = set(changed_ids)
    while frontier:
        region |= frontier
        new_causes = _links_at(db, "links", "cause", "effect", frontier)
        new_replacements = _links_at(db, "replacements", "old", "new", frontier)
        causes.update(new_causes)
        replacements.update(new_replacements)
        ends = {end for link in (*new_causes, *new_replacements) for end in link} - region
        frontier = set(db.column(f"SELECT id FROM entries WHERE id {IN_LIST} AND {_IS_UNSETTLED}", ends))
    standings = decide(_facts(db, region.union(*causes)), causes, replacements)
    db.connection.executemany(
        """UPDATE entries SET state = :state, solved_by = :by, successors = :successors
           WHERE id = :id AND (state, solved_by, successors) != (:state, :by, :successors)""",
        (
            {"id": entry_id, "state": state, "by": solved_by, "successors": "\n".join(successors)}
            for entry_id, (state, solved_by, successors) in standings.items()
            if entry_id in region
        ),
    )


def _links_at(db: Database, table: str, start: str, end: str, ids: set[str]) -> list[Link]:
    return db.rows(f"SELECT {start}, {end} FROM {table} WHERE {start} {IN_LIST} OR {end} {IN_LIST}", ids, ids)


def _facts(db: Database, ids: set[str]) -> dict[str, Facts]:
    rows = db.rows(f"SELECT id, time, has_solution, mark, written FROM entries WHERE id {IN_LIST}", ids)
    return {entry_id: Facts(*facts) for entry_id, *facts in rows}
