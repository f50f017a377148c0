"""The zip archive of XML that Office and OpenDocument files are, and its conversion.

anydoc does the reading. It flattens superscripts and shows hidden text, so each format's reader
first mends the XML. What anydoc has no place for crosses it as a mark in the text.
"""

import posixpath
from collections.abc import Iterator
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import anydoc
from lxml import etree

from agent.sources.documents import MAX_ELEMENTS, MAX_UNPACKED_BYTES, Unreadable

Element = etree._Element

# Office wraps a password-protected file in its older container, which names this stream.
ENCRYPTED_PACKAGE = "EncryptedPackage".encode("utf-16-le")
OLD_CONTAINER = b"\xd0\xcf\x11\xe0"

# Unicode's noncharacters, which are set aside for such use inside a program.
MARKS = {"super": ("\ufdd0", "\ufdd1"), "sub": ("\ufdd2", "\ufdd3"), "code": ("\ufdd4", "\ufdd5")}
NEW_PARAGRAPH = "\ufdd6"


def marked(text: str | None, kind: str) -> str:
    opening, closing = MARKS[kind]
    return f"{opening}{text}{closing}" if text else ""


class Package:
    def __init__(self, data: bytes) -> None:
        if data.startswith(OLD_CONTAINER):
            raise Unreadable("encrypted" if ENCRYPTED_PACKAGE in data else "unsupported")
        with ZipFile(BytesIO(data)) as archive:
            entries = archive.infolist()
            if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
                raise Unreadable("unpacks_too_big")
            # Office uses no other method, and zipfile would unpack the others without a bound.
            if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in entries):
                raise Unreadable("corrupt")
            self.parts = {entry.filename: archive.read(entry) for entry in entries}
        xml = (part for name, part in self.parts.items() if name.endswith(".xml"))
        if sum(part.count(b"<") - part.count(b"</") for part in xml) > MAX_ELEMENTS:
            raise Unreadable("too_many_elements")
        self._trees: dict[str, Element] = {}

    def xml(self, name: str) -> Element:
        """A part, to read or to mend in place."""
        if name not in self._trees:
            parser = etree.XMLParser(resolve_entities=False, remove_comments=True, huge_tree=True)
            self._trees[name] = etree.fromstring(self.parts[name], parser)
        return self._trees[name]

    def related(self, name: str, *kinds: str) -> dict[str, str]:
        """The parts of these kinds that a part refers to, by id. The package itself is ""."""
        folder, base = posixpath.split(name)
        index = posixpath.join(folder, "_rels", f"{base}.rels")
        targets = {
            link.attrib["Id"]: posixpath.normpath(
                posixpath.join("/", folder, link.attrib["Target"])
            )
            for link in (self.xml(index) if index in self.parts else ())
            if link.get("Type", "").rpartition("/")[2] in kinds
        }
        return {id_: path[1:] for id_, path in targets.items() if path[1:] in self.parts}

    def related_xml(self, name: str, *kinds: str) -> Iterator[Element]:
        return map(self.xml, self.related(name, *kinds).values())

    def main_part(self) -> str:
        [name] = self.related("", "officeDocument").values()
        return name

    def convert(self, kind: anydoc.Format) -> anydoc.Document:
        self.parts |= {name: etree.tostring(tree) for name, tree in self._trees.items()}
        self._trees.clear()
        return convert(self.parts, kind)


def convert(parts: dict[str, bytes], kind: anydoc.Format) -> anydoc.Document:
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    try:
        return anydoc.to_document(file.getvalue(), kind)
    except anydoc.ResourceLimitError as error:
        if "depth" in error.limit:
            raise Unreadable("corrupt", "nested too deeply") from error
        raise Unreadable("too_many_elements") from error


def local(element: Element | None) -> str:
    """A tag without its namespace, which differs between strict and transitional Office files."""
    return "" if element is None else str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str = "val") -> str:
    for key, value in () if element is None else element.items():
        if key.rpartition("}")[2] == name:
            return value
    return ""


def relation_id(element: Element) -> str:
    return next((value for key, value in element.items() if key.endswith("}id")), "")


def add(parent: Element, name: str, text: str | None = None, **attributes: str) -> Element:
    """Append a child in its parent's namespace."""
    child = etree.SubElement(parent, etree.QName(parent, name), attributes)
    child.text = text
    return child


def remove(element: Element, *, leaving: str = "") -> None:
    """Take an element out, but not the text that follows it."""
    parent, before = element.getparent(), element.getprevious()
    if parent is None:
        return
    if text := leaving + (element.tail or ""):
        if before is None:
            parent.text = (parent.text or "") + text
        else:
            before.tail = (before.tail or "") + text
    parent.remove(element)


def words_in(element: Element, *tags: str) -> str:
    """The plain text of an element's paragraphs, or of the tags that are named."""
    paragraphs = ("".join(one.itertext(*tags)) for one in element.iter("{*}p"))
    return " ".join(" ".join(paragraphs).split())


def says_something(header: str) -> bool:
    """Whether a page's header or footer is more than "Page 1 of 9"."""
    return sum(len(letter.encode()) for letter in header if letter.isalpha()) > 12
