"""The lift for matches that touched the files now being worked on."""

from pathlib import PureWindowsPath

from lean_log.index.source import Source
from lean_log.model.filters import clean_path
from lean_log.recall.matching.clues import Memory, rarity
from lean_log.recall.matching.matches import Found
from lean_log.vcs.status import modified_files

_LIFT = 0.4
# Together they stay within the length of a Windows command line.
_MOST_PATHS = 150
_LONGEST_PATH = 200


def lifted_if_modified(source: Source, memory: Memory, found: list[Found]) -> list[Found]:
    """Best first again. The rarer the modified file, the larger the lift."""
    # A hook asks at every prompt, and this only fine-tunes an answer.
    if not (source.repository and source.wait and len(found) > 1):
        return found
    files = [[clean_path(path) for path in match.entry.files] for match in found]
    paths = list(dict.fromkeys(path for own in files for path in own if _is_in_project(path)))[:_MOST_PATHS]
    modified = set(paths).intersection(modified_files(source.repository, paths)) if paths else set()
    rarities = {path: rarity(memory, len(memory.touching([path]))) for path in modified}
    lifts = (1 + _LIFT * max((rarities.get(path, 0) for path in own), default=0) for own in files)
    lifted = [match._replace(score=match.score * lift) for match, lift in zip(found, lifts, strict=True)]
    return sorted(lifted, key=lambda match: match.score, reverse=True)


def _is_in_project(path: str) -> bool:
    """git refuses the whole question for one path that is not."""
    is_outside = bool(PureWindowsPath(path).anchor) or ".." in path.split("/")
    return 0 < len(path) <= _LONGEST_PATH and "\0" not in path and not is_outside
