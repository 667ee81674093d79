"""A project whose log has something to say at each moment, none of it recent enough for the start."""

from lean_log import open_log

PROMPT = "Why do invoice totals round half cents to even?"
OLD_LINE, NEW_LINE = "UPLOAD_RETRIES = 3", "UPLOAD_RETRIES = 1"
ERROR = "KeyError: 'warehouse_region' is missing from the shipping manifest"
# A word that only the right entry has.
AT_START, AT_PROMPT, AT_EDIT, AT_FAILURE = "Chore 39", "auditors", "restarts", "backfill"


def tell_story(project):
    log = open_log(project.log, cwd=project.root)
    project.write("ship.py", f"def ship():\n    raise KeyError({ERROR[10:]!r})\n\n\nship()\n")
    project.write("upload.py", "TIMEOUT_SECONDS = 30\n")
    project.commit()
    project.write("upload.py", f"TIMEOUT_SECONDS = 30\n{OLD_LINE}\n")
    log.add("Retry uploads", "Uploads failed at night", solution="Three tries, since the store restarts")
    records = [
        ("Round invoice totals half to even", "Invoice totals drifted by half cents", "The auditors want it"),
        ("Shipping crashed", ERROR, "Run the backfill script first"),
        *((f"Chore {n}", f"Tidy part {n} of the handbook", "Tidied it") for n in range(40)),
    ]
    log.add_all([dict(zip(("name", "problem", "solution"), row, strict=True)) for row in records], diff=False)
    project.commit()
    return log
