"""LaTeX as MathML, with the spacing that TeX gives and latex2mathml leaves out."""

import re
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from autograder.authoring.handout.wrapping import wrappable

_REWRITES = {r"\\arg(?![a-zA-Z])": r"\\operatorname{arg}", ":=": r"\\coloneq "}
_REFERENCE = re.compile(r"&#x([0-9A-Fa-f]+);")
_RELATIONS = "≔⟺⟹"
_CLOSING = ")]}|!⌋⌉"


def mathml(latex: str, *, block: bool) -> str | None:
    """Convert a formula to MathML, or give None if it cannot be read."""
    for pattern, replacement in _REWRITES.items():
        latex = re.sub(pattern, replacement, latex)
    try:
        root = convert_to_element(latex, display="block" if block else "inline")
    except Exception:  # its errors share no base class
        return None
    for element in root.iter():
        element.text = _REFERENCE.sub(lambda match: chr(int(match[1], 16)), element.text or "")
        if re.match(r"\\\w", element.text):  # a command that it does not know
            return None
        if _is_one_of(element, _RELATIONS):
            element.tag = "mo"
    for row in list(root.iter("mrow")):
        _space(row)
    return wrappable(root)


def _space(row: Element) -> None:
    items = list(row)
    row[:] = []
    for before, item, after in zip([None, *items], items, [*items[1:], None], strict=False):
        after_value = before is not None and (before.tag != "mo" or _is_one_of(before, _CLOSING))
        if item.text == "−" and not after_value:
            item.set("form", "prefix")
        if _is_function(item) and after_value:
            row.append(Element("mspace", width="0.167em"))
        row.append(item)
        if _is_function(item) and after is not None and after.tag != "mo":
            row.append(Element("mspace", width="0.167em"))


def _is_one_of(element: Element, characters: str) -> bool:
    return element.text in set(characters)


def _is_function(element: Element) -> bool:
    """Say whether an element names a function, such as `ln`, or `log` with its base."""
    name = element[0] if element.tag in ("msub", "msup") and len(element) else element
    return name.tag == "mi" and len(name.text or "") > 1
