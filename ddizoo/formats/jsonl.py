"""JSON Lines: one Document a line."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import Any

import msgspec

from ddizoo.errors import DdizooError, at
from ddizoo.formats.sources import Source
from ddizoo.records import Document
from ddizoo.storage import replacing


def read(source: Source) -> Iterator[Document]:
    for number, line in source.lines():
        with at(f"line {number}"):
            try:
                fields = msgspec.json.decode(line, type=dict[str, Any])
            except msgspec.DecodeError as error:
                raise DdizooError(f"{error}; each line must hold one whole JSON object") from error
            yield to_document(fields, default_id=f"{PurePath(source.name).name}:{number}")


def to_document(given: dict[str, Any], default_id: str = "") -> Document:
    """Build a record from decoded JSON. Fields that the record does not have are kept in `meta`."""
    known = {*Document.__struct_fields__}
    lowered = {key.lower(): value for key, value in given.items() if value is not None}
    fields = {key: value for key, value in lowered.items() if key in known}
    fields["id"] = str(lowered.get("id", lowered.get("pmid", default_id)))
    if "text" not in fields and "abstract" in lowered:
        fields["text"] = lowered["abstract"]
        known.add("abstract")
    try:
        document = msgspec.convert(fields, Document)
    except msgspec.ValidationError as error:
        raise DdizooError(str(error)) from error
    document.meta = {key: value for key, value in given.items() if key.lower() not in known} | document.meta
    return document


def encode(document: Document) -> bytes:
    """One line. `mentions` and `relations` are always present, so that a consumer need not test for them."""
    fields = msgspec.to_builtins(document)
    for key in ("mentions", "relations"):
        fields.setdefault(key, [])
    return msgspec.json.encode(fields) + b"\n"


def write(documents: Iterable[Document], path: str | os.PathLike[str]) -> None:
    """Write documents as JSON Lines. If they cannot all be written, an existing file stays as it was."""
    with replacing(Path(path)) as scratch, scratch.open("wb") as stream:
        stream.writelines(map(encode, documents))
