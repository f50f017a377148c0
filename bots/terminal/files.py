"""Files on their way between this machine's disk and the conversation."""

import shlex
from contextlib import suppress
from itertools import count
from os.path import expanduser, isfile
from pathlib import Path

import regex

from bots.platform import File, Refused

MAX_MEGABYTES = 20
MAX_BYTES = MAX_MEGABYTES * 1024 * 1024


def typed_paths(typed: str) -> list[Path]:
    """The files meant by a path as it is, or by paths as a shell or a drag would quote them."""
    names = [typed.strip("\"'")]
    if not isfile(expanduser(names[0])):  # noqa: PTH111, PTH113 (pathlib's raise on odd names)
        with suppress(ValueError):
            names = shlex.split(typed)
    return [Path(expanduser(name)) for name in names]  # noqa: PTH111


def read(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise Refused(f"There is no file at {path}.")
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise Refused(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > MAX_BYTES:
        raise Refused(f"{path.name} is larger than {MAX_MEGABYTES} MB.")
    return data


def save(folder: Path, thread: str, file: File) -> Path:
    """Save in the thread's folder, never over a different file: someone may have edited it."""
    name = Path(file.name.replace("/", "-"))
    stem, suffix = _safe(name.stem), f".{_safe(name.suffix)}" if name.suffix else ""
    path = folder / _safe(thread) / f"{stem}{suffix}"
    numbers = count(2)
    try:
        while path.exists() and path.read_bytes() != file.data:
            path = path.with_name(f"{stem}-{next(numbers)}{suffix}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file.data)
    except OSError as error:
        raise Refused(f"Cannot save {path}: {error.strerror}.") from error
    return path


def _safe(name: str) -> str:
    short = name.encode()[:200].decode(errors="ignore")  # file systems count bytes
    return regex.sub(r"[^\w.-]+", "-", short).strip(".-") or "untitled"
