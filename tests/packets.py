"""Small XMP packets written for tests."""

from urqe_gallery.media.xmp_packet import NAMESPACES


def packet(body="", attributes=""):
    spaces = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    description = f"<rdf:Description {attributes}>{body}</rdf:Description>"
    return f"<rdf:RDF {spaces}>{description}</rdf:RDF>".encode()


def bag(name, *values):
    items = "".join(f"<rdf:li>{value}</rdf:li>" for value in values)
    return f"<{name}><rdf:Bag>{items}</rdf:Bag></{name}>"
