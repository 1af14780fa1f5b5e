"""Parsing XMP within the limits, and the properties of it that the gallery reads."""

import io
from collections import defaultdict
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from urqe_gallery import limits
from urqe_gallery.errors import InvalidInputError, LimitError
from urqe_gallery.media.bounded import check_size

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
}

_PREFIXES = {"{" + uri: prefix for prefix, uri in NAMESPACES.items()}
_RDF = "{" + NAMESPACES["rdf"] + "}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


def read_properties(packet: bytes) -> dict[str, list[str]]:
    """Map names such as "dc:subject" to their values, the default language first.

    Raises `InvalidInputError` with a clause that says what is wrong with the packet.
    """
    properties: dict[str, list[str]] = defaultdict(list)
    for description in _parse(packet).iterfind(f".//{_RDF}RDF/*"):
        found = [(name, [value]) for name, value in description.attrib.items()]
        found += [(child.tag, _values(child)) for child in description]
        for name, values in found:
            namespace, _, local_name = name.partition("}")
            if namespace in _PREFIXES:
                properties[f"{_PREFIXES[namespace]}:{local_name}"] += values
    return dict(properties)


def _values(element: Element) -> list[str]:
    items = element.findall(f"*/{_RDF}li") or [element]
    items.sort(key=lambda item: item.get(_LANGUAGE) != "x-default")
    return [item.findtext(f".//{_RDF}value") or item.text or "" for item in items]


def _parse(packet: bytes) -> Element:
    """Return an element whose only child is the root of the packet."""
    check_size(len(packet))
    document = Element("document")
    if not packet.strip(b"\0 \t\r\n"):
        return document
    depth = 0
    try:
        for event, element in iterparse(io.BytesIO(packet), ("start", "end")):
            depth += 1 if event == "start" else -1
            if depth > limits.METADATA_DEPTH:
                raise LimitError(f"it is nested past the limit of {limits.METADATA_DEPTH} levels")
            if depth == 0:
                document.append(element)
                break  # Files pad the packet with bytes that are not XML.
    except DefusedXmlException as error:
        raise InvalidInputError("it declares XML entities, which XMP does not allow") from error
    except (ParseError, LookupError, ValueError) as error:
        raise InvalidInputError(f"it is not well-formed XML ({error})") from error
    return document
