"""Open what a path holds: a file, the files of a folder or a .zip, or standard input."""

import gzip
import io
import os
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import IO, cast

from ddizoo.errors import DdizooError

MAX_UNPACKED_BYTES = 4 << 30


@dataclass
class Source:
    name: str
    opener: Callable[[], IO[bytes]]

    @property
    def suffix(self) -> str:
        return PurePath(self.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            packed = self.name.lower().endswith(".gz")
            with self.opener() as raw, gzip.open(raw) if packed else raw as stream:
                yield cast(IO[bytes], stream)
        except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise DdizooError(f"the archive is damaged ({error}); copy or download it again") from error

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield each line that is not blank, with its number."""
        with self.open() as stream:
            try:
                for number, line in enumerate(io.TextIOWrapper(stream, encoding="utf-8-sig"), 1):
                    if line.strip():
                        yield number, line
            except UnicodeDecodeError as error:
                raise DdizooError("the text is not UTF-8; save it as UTF-8") from error


def sources(path: str | os.PathLike[str], suffixes: tuple[str, ...]) -> Iterator[Source]:
    """Yield a named file as it is, and the visible files with one of `suffixes` from a folder or a .zip."""
    path = Path(path)
    if str(path) == "-":
        yield Source("-", lambda: sys.stdin.buffer)
    elif not path.exists():
        raise DdizooError(f"{path}: no such file or folder; check the path")
    elif path.is_dir():
        inside = {p.relative_to(path).as_posix(): partial(_open, p) for p in path.rglob("*") if p.is_file()}
        yield from _select(path, dict(inside), suffixes)
    elif path.suffix.lower() == ".zip":
        if not zipfile.is_zipfile(path):
            raise DdizooError(f"{path}: is not a whole zip archive; copy or download it again")
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise DdizooError(f"{path}: unpacks to over {MAX_UNPACKED_BYTES >> 30} GiB; unpack it first")
            yield from _select(path, {name: partial(archive.open, name) for name in archive.namelist()}, suffixes)
    else:
        yield Source(str(path), partial(_open, path))


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _select(path: Path, inside: dict[str, Callable[[], IO[bytes]]], suffixes: tuple[str, ...]) -> list[Source]:
    visible = [name for name in inside if not any(part.startswith((".", "__MACOSX")) for part in name.split("/"))]
    found = [Source(f"{path}/{name}", inside[name]) for name in sorted(visible)]
    if readable := [source for source in found if source.suffix in suffixes]:
        return readable
    raise DdizooError(f"{path}: holds no file that ends in {', '.join(suffixes)}; check the path")
