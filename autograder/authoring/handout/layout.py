"""What the page adds to the author's Markdown: a contents list, and tables that fit a phone."""

import html
from collections.abc import Callable, Sequence

from markdown_it.token import Token

_FEWEST_SECTIONS = 3
_PHONE_CHARACTERS = 54  # across a table in small type, with two for each column's padding

Inline = Callable[[Token], str]  # gives the HTML of a heading's or a cell's contents


def add_contents(tokens: list[Token], inline: Inline) -> None:
    """Put a list of links to the sections before the first of them."""
    headings = [at for at, token in enumerate(tokens) if token.type == "heading_open"]
    by_level = ([at for at in headings if tokens[at].tag == tag] for tag in ("h2", "h1", "h3"))
    sections = next((found for found in by_level if len(found) >= _FEWEST_SECTIONS), None)
    if not sections:
        return
    items = "".join(
        f'<li><a href="#{html.escape(str(tokens[at].attrGet("id")))}">'
        f"{inline(_without_links(tokens[at + 1]))}</a></li>\n"
        for at in sections
    )
    contents = f'<nav aria-label="Contents">\n<b>Contents</b>\n<ul>\n{items}</ul>\n</nav>\n'
    tokens.insert(sections[0], Token("html_block", "", 0, content=contents))


def fit_tables(tokens: list[Token], inline: Inline) -> None:
    """Tell the style sheet each table's width. If no phone can hold one, label its cells."""
    starts = [at for at, token in enumerate(tokens) if token.type == "table_open"]
    ends = [at for at, token in enumerate(tokens) if token.type == "table_close"]
    for start, end in zip(starts, ends, strict=True):
        cells = [token for token in tokens[start:end] if token.type == "inline"]
        count = sum(token.type == "th_open" for token in tokens[start:end])
        width = sum(_narrowest(cells[at::count]) + 2 for at in range(count))
        if width <= _PHONE_CHARACTERS:
            tokens[start].attrSet("style", f"--characters: {width}")
            continue
        tokens[start].attrSet("class", "stacked")
        headings = [inline(cell) for cell in cells[:count]]
        for at, cell in enumerate(cells[count:]):
            label = f'<span class="label">{headings[at % count]}</span><span>'
            cell.children = [_raw(label), *(cell.children or []), _raw("</span>")]


def _narrowest(column: Sequence[Token]) -> int:
    """Give the length of a column's longest word. A formula is shorter than its source."""
    pieces = [piece for cell in column for piece in cell.children or []]
    lengths = (
        len(word) // (2 if piece.type == "math_inline" else 1)
        for piece in pieces
        for word in ([piece.content] if piece.type == "math_inline" else piece.content.split())
    )
    return max(lengths, default=0)


def _without_links(heading: Token) -> Token:
    pieces = [piece for piece in heading.children or [] if piece.tag != "a"]
    return heading.copy(children=pieces)


def _raw(markup: str) -> Token:
    return Token("html_inline", "", 0, content=markup)
