"""Files to records and back: one module for each format."""

import os
from collections.abc import Iterator

from ddizoo.errors import DdizooError, at
from ddizoo.formats import ddi_xml, jsonl, nlm180, tac_xml, xml
from ddizoo.formats.jsonl import write
from ddizoo.formats.sources import Source, sources
from ddizoo.records import Document

__all__ = ["read", "read_source", "write"]

XML_READERS = {"document": ddi_xml.read, "Label": tac_xml.read}
"""By the name of the root element. NLM-180 shares DDI-2013's, and is told by its `setID`."""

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
            yield from (nlm180.read if "setID" in root.attrib else XML_READERS[root.tag])(root)
        elif source.suffix in SUFFIXES or source.name == "-":
            yield from jsonl.read(source)
        else:
            raise DdizooError(f"the format is not known from the name; use one of: {', '.join(SUFFIXES)}")
