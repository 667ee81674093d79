"""The viewer as one file, with its entries and their diffs inside."""

from lean_log.model.browsing import Archive
from lean_log.render.page.archive import archive_json
from lean_log.render.page.document import build_page
from lean_log.store.places import shown_path


def exported_page(archive: Archive) -> str:
    # The page may be passed on, so it says no more of this machine's folders than it must.
    log = shown_path(archive.log) if archive.log else None
    return build_page(log, archive_json(archive)).html
