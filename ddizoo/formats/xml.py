"""Parse XML without fetching anything or expanding entities from outside."""

from typing import TypeAlias

from lxml import etree

from ddizoo.errors import DdizooError
from ddizoo.formats.sources import Source

Element: TypeAlias = etree._Element


def parse(source: Source) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    with source.open() as stream:
        content = stream.read()
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise DdizooError(f"malformed XML: {error.msg}; repair the file there") from error
    for entity in root.iter(etree.Entity):  # the text after it would be lost
        raise DdizooError(f"the entity {entity.text} is not expanded; write out its text in the file")
    return root


def attribute(element: Element, name: str) -> str:
    value = element.get(name)
    if value is None:
        raise DdizooError(f"line {element.sourceline}: <{element.tag}> has no {name!r} attribute; add it")
    return value
