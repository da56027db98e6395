"""Cuts a long formula into pieces, since browsers break no line inside MathML."""

from collections.abc import Iterable
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

_MOST_SYMBOLS = 14  # a formula with no more than these fits any screen
_RELATIONS = set("=≈≔⟺⟹<>≤≥≠")
_TERMS = set("+−")
_OPENING, _CLOSING = set("([{⌊⌈"), set(")]}⌋⌉")
_TALL = ("mfrac", "munderover", "munder")


def wrappable(formula: Element) -> str:
    """Give a formula's HTML, whose lines break at a relation first, and then between terms."""
    if _symbols(formula) <= _MOST_SYMBOLS or formula.find(".//mtable") is not None:
        return ElementTree.tostring(formula, encoding="unicode")
    clauses: list[list[list[Element]]] = [[[]]]  # each clause has terms, and each term has items
    depth, follows_gap = 0, False
    for item in _opened(formula[0] if len(formula) == 1 else formula):
        is_infix = item.tag == "mo" and item.get("form") != "prefix" and bool(clauses[-1][-1])
        if follows_gap or (is_infix and not depth and item.text in _RELATIONS):
            clauses.append([[]])
        elif is_infix and not depth and item.text in _TERMS:
            clauses[-1].append([])
        if is_infix and item.text in _RELATIONS | _TERMS:
            item.set("form", "infix")  # though it now starts a piece
        clauses[-1][-1].append(item)
        if item.get("fence") != "true":
            depth = max(0, depth + (item.text in _OPENING) - (item.text in _CLOSING))
        follows_gap = item.tag == "mspace" and item.get("width") in ("1em", "2em")
    style = {"displaystyle": "true"} if formula.get("display") == "block" else {}
    pieces: list[list[Element]] = []
    for clause in clauses:
        whole = [item for term in clause for item in term]
        pieces += [whole] if sum(map(_symbols, whole)) <= _MOST_SYMBOLS else clause
    return "".join(_piece(items, style) for items in pieces)


def _opened(row: Iterable[Element]) -> Iterable[Element]:
    """Give a row's items, with the contents of each long bracket in place of the bracket."""
    for item in row:
        is_bracket = item.tag == "mrow" and len(item) > 2 and item[0].get("fence") == "true"
        if not is_bracket or _symbols(item) <= _MOST_SYMBOLS:
            yield item
            continue
        # The two ends are in different pieces, so neither may take its height from its own.
        height = "2.4em" if any(inner.tag in _TALL for inner in item.iter()) else "1em"
        for fence in (item[0], item[-1]):
            fence.attrib |= {"minsize": height, "maxsize": height}
        yield from item


def _piece(items: list[Element], style: dict[str, str]) -> str:
    piece = Element("math", style)
    ElementTree.SubElement(piece, "mrow").extend(items)
    return ElementTree.tostring(piece, encoding="unicode")


def _symbols(element: Element) -> float:
    """Count a formula's symbols, taking a word or a number for a symbol every two characters."""
    return sum(max(1, len(each.text) / 2) for each in element.iter() if each.text)
