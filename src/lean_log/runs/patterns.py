"""Regular expressions that are compiled on first use. All of them would take half of a short run's time."""

import re
from typing import cast


class _Lazy:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        found = getattr(re.compile(self._source, self._flags), name)
        # Later calls find it without coming here.
        setattr(self, name, found)
        return found


def regex(source: str, flags: int = 0) -> re.Pattern[str]:
    return cast(re.Pattern[str], _Lazy(source, flags))
