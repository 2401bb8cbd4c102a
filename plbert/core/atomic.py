"""Folders that appear whole or not at all, and outputs that destroy nothing."""

import json
import os
import shutil
import stat
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from plbert.core.errors import InputError
from plbert.core.files import PathLike, exclusive, sync, write_text


@contextmanager
def atomic_folder(path: Path, outdated: Collection[str] = ()) -> Iterator[Path]:
    """Yields a draft to fill, which takes the place of `path` only if the block ends well.

    What `path` holds stays, unless the draft has an entry of that name or `outdated` lists it by the block's end.
    """
    scratch = scratch_path(path, "draft")
    draft, old = scratch / "new", scratch / "old"
    try:
        scratch.mkdir(parents=True, exist_ok=True)
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise InputError(f"Can't write to {path}: {error.strerror}.") from error
    with exclusive(scratch / "lock", f"Another process is writing {path}. Wait for it, or choose another --out."):
        try:
            if old.exists() and not path.exists():  # the last process was killed between its two renames
                old.rename(path)
            _finish_move(scratch, path)
            for leftover in (draft, old):
                shutil.rmtree(leftover, ignore_errors=True)
            draft.mkdir()
            yield draft
            for entry in [*draft.rglob("*"), draft]:
                sync(entry)
            if _is_pinned(path) or not _swap(draft, path, old, outdated):
                write_text(scratch / "replaced", json.dumps(sorted({*outdated, *os.listdir(draft)})))  # noqa: PTH208
                draft.rename(scratch / "ready")
                _finish_move(scratch, path)
            sync(path.parent if path.parent == scratch.parent else path)
        finally:
            if (path.exists() or not old.exists()) and not (scratch / "ready").exists():
                shutil.rmtree(scratch, ignore_errors=True)


def finish_killed_write(path: Path) -> None:
    """Makes `path` whole if a process was killed while it moved a finished draft in."""
    if ((scratch := scratch_path(path, "draft")) / "ready").is_dir():
        with exclusive(scratch / "lock", f"Another process is writing {path}. Wait for it, or choose another --out."):
            _finish_move(scratch, path)


def scratch_path(path: Path, purpose: str) -> Path:
    """A hidden place on the same file system as the folder `path`."""
    return path / f".plbert.{purpose}" if _is_pinned(path) else path.with_name(f".{path.name}.{purpose}")


def is_vacant(path: Path) -> bool:
    """Whether a new folder can take this place with nothing lost."""
    if not path.is_dir():
        return not path.exists()
    return all(entry.name == "lost+found" or entry.name.startswith(".plbert.") for entry in path.iterdir())


def link_or_copy(source: PathLike, target: PathLike) -> None:
    try:
        os.link(source, target, follow_symlinks=False)
    except OSError:
        shutil.copy2(source, target, follow_symlinks=False)


def write_output(path: Path, text: str) -> None:
    """To a path that the user named: a link is followed, and a pipe or a device is written to, not replaced."""
    if path.exists() and not stat.S_ISREG(path.stat().st_mode):
        path.write_bytes(text.encode())
    else:
        path.resolve().parent.mkdir(parents=True, exist_ok=True)
        write_text(path.resolve(), text)


def check_not_an_input(output: Path, flag: str, inputs: Iterable[Path | None]) -> None:
    """An input that is a folder stands for the files in it."""
    for given in filter(None, inputs):
        if given.is_dir() and output.is_file() and output.resolve().is_relative_to(given.resolve()):
            raise InputError(f"{flag} {output} would overwrite a file of {given}. Choose another name.")
        if output.resolve() == given.resolve() or (output.exists() and given.exists() and output.samefile(given)):
            raise InputError(f"{flag} {output} would overwrite {given}. Choose another name.")


def _is_pinned(path: Path) -> bool:
    """A mount point can't be renamed, and renaming the working folder would strand the user's shell."""
    if not path.is_dir():
        return False
    return Path.cwd().is_relative_to(path.resolve()) or os.path.ismount(path) or not os.access(path.parent, os.W_OK)


def _swap(draft: Path, path: Path, old: Path, outdated: Collection[str]) -> bool:
    """False if `path` turns out to be a mount point, as a folder mounted from the same file system does."""
    if path.exists():
        kept = [entry for entry in path.iterdir() if entry.name not in outdated and not (draft / entry.name).exists()]
        for entry in kept:
            if entry.is_dir() and not entry.is_symlink():
                shutil.copytree(entry, draft / entry.name, symlinks=True, copy_function=link_or_copy)
            else:
                link_or_copy(entry, draft / entry.name)
        try:
            path.rename(old)
        except OSError:
            return False
    draft.rename(path)
    return True


def _finish_move(scratch: Path, path: Path) -> None:
    """Moves a finished draft in, entry by entry. All old entries go out first, so the two are never mixed.

    Each step can be repeated, so the next process finishes what a killed one began.
    """
    if not (ready := scratch / "ready").is_dir():
        return
    if (replaced := scratch / "replaced").is_file():
        (scratch / "old").mkdir(exist_ok=True)
        for name in json.loads(replaced.read_bytes()):
            with suppress(FileNotFoundError):
                shutil.move(path / name, scratch / "old" / name)
        replaced.unlink()
    for entry in sorted(ready.iterdir()):
        shutil.move(entry, path / entry.name)
    ready.rmdir()
