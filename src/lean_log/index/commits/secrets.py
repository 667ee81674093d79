"""Commits were not written through l-log, so their secrets are masked as they are read."""

from lean_log.model.commit import CommitFacts
from lean_log.model.patch import split_patch
from lean_log.record.masking.secrets import is_secret_file, redact
from lean_log.store.leaks import Leaks


def masked(commit: CommitFacts, leaks: Leaks) -> CommitFacts:
    subject, _, body = _masked_text(f"{commit.subject}\n{commit.body}", leaks).partition("\n")
    return commit._replace(subject=subject, body=body)


def masked_patch(patch: bytes, leaks: Leaks) -> bytes:
    files = [file for file in split_patch(patch) if not any(map(is_secret_file, (file.path, file.old_path)))]
    text = b"".join(file.data for file in files).decode(errors="surrogateescape")
    return _masked_text(text, leaks).encode(errors="surrogateescape")


def _masked_text(text: str, leaks: Leaks) -> str:
    return leaks.mask_text(redact(text)[0])
