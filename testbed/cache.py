"""Keeps what the outside tools produce, so that a run pays only for Thimble. Several runs may share one cache."""

import functools
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from testbed.paths import CACHE
from testbed.process import Failure, run

Inputs = Iterable[str | Path]
_recordings: list[list[Path]] = []


def digest(inputs: Inputs) -> str:
    """Hashes strings as they are and files by their contents."""
    state = hashlib.sha256()
    for item in inputs:
        data = item.read_bytes() if isinstance(item, Path) else item.encode()
        state.update(b"%d:%b" % (len(data), data))
    return state.hexdigest()[:32]


@functools.cache
def tool_identity(name: str) -> str:
    """Changes when the tool is upgraded."""
    path = shutil.which(name)
    if not path:
        raise SystemExit(f"{name} is not installed; `make test` installs it")
    status = os.stat(path)
    return f"{name} {status.st_size} {int(status.st_mtime)}"


def _key_path(path: Path) -> Path:
    return path.with_name(path.name + ".key")


def cached_file(name: str, inputs: Inputs, produce: Callable[[Path], object]) -> Path:
    """Returns the cache's file `name`, calling `produce` to write it unless it was made from the same inputs."""
    path = CACHE / name
    key, key_path = digest(inputs), _key_path(path)
    if not (key_path.exists() and key_path.read_text() == key):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            produce(draft)
            draft.replace(path)
        key_path.write_text(key)
        for made in _recordings:
            made.append(path)
    return path


@contextmanager
def recording() -> Iterator[list[Path]]:
    """Lists the files that are added to the cache meanwhile."""
    _recordings.append([])
    try:
        yield _recordings[-1]
    finally:
        _recordings.pop()


def forget(paths: Iterable[Path]) -> None:
    for path in paths:
        _key_path(path).unlink(missing_ok=True)
        path.unlink(missing_ok=True)


def cached_text(name: str, inputs: Inputs, compute: Callable[[], str]) -> str:
    return cached_file(name, inputs, lambda path: path.write_text(compute())).read_text()


def unpacked(name: str, archive_pattern: str, members: list[str], leading_folders: int) -> Path:
    """Returns a folder with some members of a source archive that a Debian package keeps under /usr/src."""
    folder = CACHE / "sources" / name
    if not folder.exists():
        archives = sorted(Path("/usr/src").glob(archive_pattern))
        if not archives:
            raise Failure(f"/usr/src/{archive_pattern} is not installed; `make test` installs it")
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=folder.parent))
        run(["tar", "-xf", archives[-1], "-C", draft, f"--strip-components={leading_folders}", "--wildcards", *members])
        draft.rename(folder)
    return folder
