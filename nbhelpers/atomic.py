"""Atomic file writes: a failure leaves the previous file, never a partial one."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def write_atomically(path: str | os.PathLike) -> Iterator[Path]:
    """Yield an empty temporary file that replaces `path` if the block raises no exception.

    The file is created on entry, so an unwritable target fails before any work. It is in the
    target's directory, so the rename is atomic and the file inherits that directory's permissions.
    """
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {target.name!r}: no directory {target.parent}.")
    if target.is_dir():
        raise IsADirectoryError(f"{os.fspath(path)!r} is a directory. Pass a file name.")
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(f"Cannot write {target.name!r}: the file is read-only.")
    temporary_path = target.with_name(f".writing-{uuid.uuid4().hex}")
    with _explain_os_error(target, "Choose a directory that you can write to."):
        temporary_path.touch(exist_ok=False)
    try:
        if target.exists():  # a private file stays private
            shutil.copymode(target, temporary_path)
        yield temporary_path
        with temporary_path.open("rb+") as file:
            os.fsync(file.fileno())
        with _explain_os_error(target, "If another program has it open, close it."):
            temporary_path.replace(target)
    finally:
        temporary_path.unlink(missing_ok=True)


@contextmanager
def _explain_os_error(target: Path, advice: str) -> Iterator[None]:
    """Re-raise an OSError with the name of `target` instead of the temporary file's."""
    try:
        yield
    except OSError as error:
        message = f"Cannot write {target.name!r} in {target.parent}: {error.strerror}. {advice}"
        raise type(error)(message) from None
