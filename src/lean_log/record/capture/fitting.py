"""From git's patch to the one that is saved: within the size limit, and without secrets."""

import os
import re
from collections import Counter
from collections.abc import Collection, Sequence

from lean_log.model.masks import MASK
from lean_log.model.patch import FilePatch
from lean_log.record.capture.choosing import CROWD, MAX_PATCH_BYTES
from lean_log.record.masking.secrets import is_secret_file, redact
from lean_log.store.leaks import Leaks
from lean_log.vcs.git import Git


def by_importance(files: Sequence[FilePatch], untracked: Collection[str]) -> dict[str, int]:
    """Each path's size in the patch: tracked files first, edits before new files, small before large."""
    sizes: Counter[str] = Counter()
    for file in files:
        sizes[file.path] += len(file.data)
    added = {file.path for file in files if file.status == "added"}
    neighbours = Counter(path.partition("/")[0] for path in added)

    def rank(path: str) -> tuple[bool, bool, bool, int]:
        is_in_a_crowd = path in added and neighbours[path.partition("/")[0]] > CROWD
        return is_in_a_crowd, path in untracked, path in added, sizes[path]

    return {path: sizes[path] for path in sorted(sizes, key=rank)}


def over_the_limit(sizes: dict[str, int]) -> list[str]:
    """The paths that find no room, if each in turn takes what it needs."""
    room = MAX_PATCH_BYTES
    left_out = []
    for path, size in sizes.items():
        if size > room:
            left_out.append(path)
        else:
            room -= size
    return left_out


def moved_below(folder: str, file: FilePatch) -> bytes:
    header, hunk_start, rest = file.data.partition(b"\n@@ ")
    before_a_path = rb'(?m)^(?:diff --git "?a/|--- "?a/|\+\+\+ "?b/|rename (?:from|to) "?)'
    header = re.sub(before_a_path, lambda found: found[0] + os.fsencode(folder), header)
    header = re.sub(rb'\A.* "?b/', lambda found: found[0] + os.fsencode(folder), header)
    return header + hunk_start + rest


def is_secret_patch(file: FilePatch) -> bool:
    return is_secret_file(file.path) or is_secret_file(file.old_path)


def binaries_with_secrets(git: Git, files: Sequence[FilePatch], leaks: Leaks) -> set[str]:
    """A binary patch is compressed, so it cannot be masked. UTF-16 and `-diff` files get one too."""
    sides = [
        (file.path, blob.decode())
        for file in files
        if file.is_binary
        for ids in re.findall(rb"(?m)^index (\w+)\.\.(\w+)", file.data)
        for blob in ids
        if blob.strip(b"0")
    ]
    contents = git.blobs([blob for _, blob in sides])
    return {
        path
        for (path, _), content in zip(sides, contents, strict=True)
        if masked_patch(content.replace(b"\0", b""), leaks)[1]
    }


def masked_patch(patch: bytes, leaks: Leaks) -> tuple[bytes, int]:
    """Also counts the secrets."""
    without_leaks = leaks.mask_bytes(patch)
    text, count = redact(without_leaks.decode(errors="surrogateescape"))
    leaked = without_leaks.count(MASK.encode()) - patch.count(MASK.encode())
    return text.encode(errors="surrogateescape"), count + leaked
