"""The templates, and the rules that make any text safe and short enough for a page."""

import base64
import hashlib
import re
from collections.abc import Container, Sequence
from functools import cache, lru_cache, partial
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from autograder.base.wording import counted, listed, number
from autograder.model.assignment import ARGUMENTS_PART
from autograder.model.parts import faulty_parts
from autograder.pages.compiled import CompiledTemplates

_MAX_CHARACTERS = 2000
_LONGEST_UNBROKEN = 24
# Control codes, halves of surrogate pairs, and marks that would reorder the text around them.
_UNPRINTABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_CODE = re.compile(r"`([^`\n]+)`")
_MARKED_SPAN = '<span class="same">'


def render(template: str, **values: Any) -> str:
    """Fill in a template."""
    return environment().get_template(template).render(values)


def macros(template: str) -> Any:
    """Give a template's macros, to be called from Python."""
    return environment().get_template(template).module


def inline_script(name: str) -> tuple[Markup, str]:
    """Give a script of ours, and the hash by which a page's policy allows it and no other."""
    text = files("autograder.pages").joinpath("templates", name).read_text(encoding="utf-8")
    return Markup(text), base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def whole(text: str) -> Markup:
    """Escape text without cutting it. Use it for text whose length is limited elsewhere."""
    return escape(_UNPRINTABLE.sub("\ufffd", text))


def cut(text: str, limit: int = _MAX_CHARACTERS) -> str:
    """Shorten text to `limit` characters, and mark it if anything was left off."""
    return text if len(text) <= limit else text[:limit] + " [cut]"


@lru_cache(maxsize=1024)
def prose(text: str, limit: int = _MAX_CHARACTERS) -> Markup:
    """Escape and cut text, and then turn its backticks into <code>."""
    return Markup(_CODE.sub(r"<code>\1</code>", str(whole(cut(text, limit)))))


def breakable(name: str) -> Markup:
    """Escape a name, and let a long one break across lines after an underscore."""
    text = whole(cut(name))
    return text.replace("_", Markup("_<wbr>")) if len(name) > _LONGEST_UNBROKEN else text


def as_spans(lines: Sequence[str], first: int, marked: Container[int]) -> Markup:
    """Cut and escape lines of code, each in a span. A template's loop takes ten times as long."""
    texts = str(whole("\n".join(map(cut, lines)))).split("\n") if lines else []
    starts = (_MARKED_SPAN if n in marked else "<span>" for n in range(first, first + len(texts)))
    return Markup("".join(map("{}{}\n</span>".format, starts, texts)))


def _finalize(value: Any) -> Any:
    """Cut and escape every string that a template shows, so that none can forget to."""
    return whole(cut(value)) if type(value) is str else value


@cache
def environment() -> Environment:
    """Give the templates' environment, with our filters and escaping."""
    made = Environment(
        loader=PackageLoader("autograder.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finalize,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=CompiledTemplates(),
    )
    made.filters.update(
        whole=whole,
        cut=cut,
        breakable=breakable,
        as_spans=as_spans,
        prose=prose,
        number=number,
        counted=partial(counted, commas=True),
        listed=listed,
        faulty_parts=faulty_parts,
    )
    made.globals["ARGUMENTS_PART"] = ARGUMENTS_PART
    return made
