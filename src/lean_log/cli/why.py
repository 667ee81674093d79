"""The `why` command."""

import re
from typing import Annotated

from lean_log.cli.listing import Listing, listing_options, show_answer
from lean_log.cli.options import (
    LogOption,
    Words,
    log_and_words,
    with_options,
    words,
)
from lean_log.cli.output import write
from lean_log.model.errors import InputError
from lean_log.model.references import path_and_line


@with_options(listing=listing_options)
def why(
    *, given: Annotated[Words, words("PATH[:LINE]")] = None, listing: Listing, log_path: LogOption = None
) -> None:
    """Entries behind a file or line."""
    log, (target,) = log_and_words(given, log_path, needs="PATH", most=1)
    if re.search(r":\d+[-,]\d+$", target):
        raise InputError("why explains one line at a time", "write PATH:LINE")
    path, line = path_and_line(target)
    entries = log.why(path, line)
    if line is not None and not entries and listing.style != "json":
        write(f"No log entry wrote {target}.\n")
    else:
        show_answer(log, entries[: listing.limit], listing)
