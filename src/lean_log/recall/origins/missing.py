"""Lines that are no longer where an entry put them: moved, renamed, or gone."""

import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

from lean_log.index.diffs import DiffIndex, with_diffs
from lean_log.index.entries import Index
from lean_log.index.source import Source
from lean_log.model.entry import Entry, time_key
from lean_log.model.errors import GitError, NotIndexedError
from lean_log.model.origins import Gone
from lean_log.model.patch import split_patch
from lean_log.recall.origins.added import WORD, Added, Files, removed_by
from lean_log.recall.origins.candidates import latest_first
from lean_log.recall.origins.unmerged import Missing, unmerged
from lean_log.vcs.checkout import files_holding, known_commits, sparse_files

_WORDS_SEARCHED = 8
_FILES_OPENED = 8
_DIFFS_OPENED = 5
_MOST_COPIES = 2
_LONGEST_LINE = 500
# Other files share a few lines by chance, so it takes this share to call the lines moved or renamed.
_ENOUGH_ELSEWHERE = 1 / 3
_ANY_NAME = rb"\b([A-Za-z_]\w*)\b"


def confirm_gone(source: Source, index: Index, root: Path, files: Files, missing: Missing) -> dict[str, Gone]:
    try:
        branches = unmerged(source, missing)
        arrived = {entry: lines for entry, lines in missing.items() if entry.id not in branches}
        lost = _not_elsewhere(source, root, files, _of_this_checkout(source, root, files, arrived))
    except GitError:
        return {}
    gone = {entry.id: Gone() for entry in lost}
    gone |= {entry_id: Gone(is_unmerged=True, branch=branch) for entry_id, branch in branches.items()}

    def name_removers(diffs: DiffIndex) -> None:
        for entry, lines in missing.items():
            if entry.id in gone and (remover := _remover(index, diffs, entry, lines)):
                gone[entry.id] = Gone(remover)

    if gone:
        with suppress(NotIndexedError):
            with_diffs(source, name_removers)
    return gone


def _of_this_checkout(source: Source, root: Path, files: Files, missing: Missing) -> Missing:
    """Without the entries of another project, and those whose files a sparse checkout leaves out."""
    fileless = {
        entry for entry, lines in missing.items() if not any(files.content(path) for path, _ in lines)
    }
    doubtful = fileless if source.path.is_relative_to(root) else set(missing)
    if not doubtful:
        return missing
    known = known_commits(root, {entry.last_commit_short_sha for entry in doubtful}) | {""}
    foreign = {entry for entry in doubtful if entry.last_commit_short_sha not in known}
    sparse = sparse_files(root) if fileless - foreign else set()
    return {
        entry: lines
        for entry, lines in missing.items()
        if entry not in foreign and sparse.isdisjoint(line.path for line in lines)
    }


def _not_elsewhere(source: Source, root: Path, files: Files, missing: Missing) -> Missing:
    words = {entry: _telling_words(lines) for entry, lines in missing.items()}
    holders = files_holding(root, set().union(*words.values())) if missing else {}
    gone = {}
    for entry, lines in missing.items():
        likely: Counter[str] = Counter()
        for word in sorted(words[entry]):
            paths = holders.get(word, ())
            likely.update({path: round(1000 / len(paths)) for path in sorted(paths)})
        others = [path for path, _ in likely.most_common(_FILES_OPENED) if root / path != source.path]
        copies = [
            sum(files.holds(path, line) for path in others) or _is_renamed(line, files) for line in lines
        ]
        # What many files say is boilerplate, and tells nothing either way.
        telling = [count for count in copies if count <= _MOST_COPIES]
        if sum(map(bool, telling)) < _ENOUGH_ELSEWHERE * len(telling):
            gone[entry] = lines
    return gone


def _telling_words(lines: list[Added]) -> set[bytes]:
    """Words survive any formatter, and long ones are rare."""
    longest = {max(WORD.findall(line.text), key=len)[:_LONGEST_LINE] for line in lines}
    return set(sorted(longest, key=lambda word: (-len(word), word))[:_WORDS_SEARCHED])


def _is_renamed(line: Added, files: Files) -> bool:
    """Whether its file has the line with one name changed, as it was everywhere in that file."""
    uses, words = files.words(line.path), WORD.findall(line.text)
    lost = {word for word in words if word not in uses}
    if len(lost) != 1 or len(words) < 3 or len(line.text) > _LONGEST_LINE:
        return False
    old_name = lost.pop()
    tokens = re.findall(WORD.pattern + rb"|\S", line.text)
    pattern = rb"\s*".join(_ANY_NAME if token == old_name else re.escape(token) for token in tokens)
    found = None if old_name[:1].isdigit() else re.search(pattern, files.content(line.path))
    return found is not None and uses[found[1]] > len(found.groups())


def _remover(index: Index, diffs: DiffIndex, entry: Entry, lines: list[Added]) -> str:
    """The later entry that removed most of the lines. One that only moved or reformatted them did not."""
    longest = sorted(lines, key=lambda line: -len(line.text))[:_WORDS_SEARCHED]
    ids = {found for line in longest for found in diffs.removing(line.text.decode(errors="replace"))}
    counts: Counter[str] = Counter()
    for later in latest_first(index, ids, _DIFFS_OPENED):
        if later != entry and time_key(later) >= time_key(entry):
            counts[later.id] = len(removed_by(split_patch(diffs.folder.read(later.id) or b""), lines))
    return next((found for found, count in counts.most_common(1) if 2 * count >= len(lines)), "")
