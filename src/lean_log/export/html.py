"""The viewer as one file, with its entries and their diffs inside."""

from lean_log.model.browsing import Archive
from lean_log.render.page.answers import archive_json
from lean_log.render.page.document import build_page


def exported_page(archive: Archive) -> str:
    return build_page(archive_json(archive)).html
