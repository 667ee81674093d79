"""The diffs' side of a sync. A diff never changes, except that a secret in it may be masked."""

from collections.abc import Collection, Mapping

from lean_log.model.masks import is_more_masked
from lean_log.record.syncing.sync_ref import hash_diffs
from lean_log.store.diffs import DiffFolder
from lean_log.store.leaks import Leaks
from lean_log.vcs.git import Git


def exchange_diffs(
    git: Git, folder: DiffFolder, ids: Collection[str], theirs: Mapping[str, str], leaks: Leaks
) -> tuple[dict[str, str], list[str]]:
    """Write the remote's diffs for `ids`. Returns the blobs that it should hold, and the ids written."""
    blobs = {name: blob for name, blob in theirs.items() if name in ids}
    ours = hash_diffs(git, folder, blobs, store=False)
    differing = [name for name, blob in blobs.items() if ours.get(name) != blob]
    written, to_send = [], [name for name in folder.ids() if name in ids and name not in blobs]
    for name, other in zip(differing, git.blobs([blobs[name] for name in differing]), strict=True):
        patch = folder.read(name)
        if patch is None or is_more_masked(other, patch):
            patch = leaks.mask_bytes(other)
            folder.write(name, patch)
            written.append(name)
        if is_more_masked(patch, other):
            to_send.append(name)
    for name in to_send if leaks else ():
        if (patch := folder.read(name)) and (masked := leaks.mask_bytes(patch)) != patch:
            folder.write(name, masked)
    return blobs | hash_diffs(git, folder, to_send, store=True), written
