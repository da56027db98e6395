"""The marking page's templates, under the same rules for students' text as every other page."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import ChoiceLoader, Environment, PackageLoader
from markupsafe import Markup

from autograder.base.dates import spell
from autograder.marking.highlighting import highlighted
from autograder.model.answer import Picture
from autograder.pages.templating import environment
from autograder.staff.hand_marking.lines import line_state
from autograder.staff.hand_marking.rubric_edits import criterion_state


def render(template: str, **values: Any) -> str:
    """Fill in a template."""
    return _environment().get_template(template).render(values)


def address(*parts: str, **query: object) -> str:
    """Give the address of an assignment's page. Empty values are left out of the query."""
    path = "/a/" + "/".join(quote(part, safe="") for part in parts)
    given = urlencode({key: value for key, value in query.items() if value})
    return f"{path}?{given}" if given else path


@cache
def script() -> Markup:
    """Give the page's script."""
    folder = files("autograder.marking") / "templates"
    names = ("updating.js", "keys.js")
    return Markup("".join(folder.joinpath(name).read_text(encoding="utf-8") for name in names))


@cache
def content_policy() -> str:
    """Give the header that lets a page run our script and no other, and load nothing."""
    allowed = base64.b64encode(hashlib.sha256(script().encode()).digest()).decode()
    return (
        f"default-src 'none'; script-src 'sha256-{allowed}'; style-src 'unsafe-inline'; "
        "img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    )


def _data_address(picture: Picture) -> Markup:
    return Markup("data:{};base64,{}").format(picture.mime, base64.b64encode(picture.data).decode())


@cache
def _environment() -> Environment:
    shared = environment()
    assert shared.loader
    own = shared.overlay(loader=ChoiceLoader([PackageLoader("autograder.marking"), shared.loader]))
    own.filters = shared.filters | {"data_address": _data_address}
    helpers = (address, script, spell, highlighted, line_state, criterion_state)
    own.globals = {**shared.globals, **{helper.__name__: helper for helper in helpers}}
    return own
