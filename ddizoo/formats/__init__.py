"""Files to records and back: one module for each format."""

import os
from collections.abc import Iterator

from ddizoo.errors import DdizooError, at
from ddizoo.formats import ddi_xml, jsonl, xml
from ddizoo.formats.jsonl import write
from ddizoo.formats.sources import Source, sources
from ddizoo.records import Document

__all__ = ["read", "read_source", "write"]

XML_READERS = {"document": ddi_xml.read}
"""By the name of the root element."""

SUFFIXES = (".jsonl", ".ndjson", ".json", ".xml")


def read(path: str | os.PathLike[str]) -> Iterator[Document]:
    """Yield the documents of a file, a folder, a .zip or a .gz."""
    for source in sources(path, SUFFIXES):
        yield from read_source(source)


def read_source(source: Source) -> Iterator[Document]:
    with at(source.name):
        if source.suffix == ".xml":
            root = xml.parse(source)
            if root.tag not in XML_READERS:
                raise DdizooError(f"the root element is <{root.tag}>, but must be one of: {', '.join(XML_READERS)}")
            yield from XML_READERS[root.tag](root)
        elif source.suffix in SUFFIXES or source.name == "-":
            yield from jsonl.read(source)
        else:
            raise DdizooError(f"the format is not known from the name; use one of: {', '.join(SUFFIXES)}")
