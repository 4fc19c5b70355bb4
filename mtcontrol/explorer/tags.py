"""HTML and SVG as trees of elements, in which a teacher's name or a message can only be text."""

from __future__ import annotations

from collections.abc import Iterable
from xml.etree.ElementTree import Element, tostring


def tag(kind: str, /, *content: Element | str, **attributes: object) -> Element:
    """An element. In an attribute's name, ``aria_label`` is aria-label and ``for_`` is for."""
    names = {name.rstrip("_").replace("_", "-"): str(value) for name, value in attributes.items()}
    element = Element(kind, names)
    for part in content:
        if isinstance(part, Element):
            element.append(part)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + part
        else:
            element.text = (element.text or "") + part
    return element


def write(elements: Iterable[Element]) -> str:
    """The source of some elements."""
    return "".join(tostring(each, encoding="unicode", method="html") for each in elements)
