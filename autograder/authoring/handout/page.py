"""The handout as one page that needs no network."""

import base64
import html
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from autograder.authoring.handout.layout import add_contents, fit_tables
from autograder.authoring.handout.maths import mathml
from autograder.authoring.handout.sections import handout_text
from autograder.base.errors import GraderError
from autograder.course.directory import AssignmentFiles
from autograder.course.manifest import read_manifest

_PICTURE = re.compile(r"""(<img\b[^>]*?\bsrc=)(["'])(.*?)\2""", re.IGNORECASE)
_DARK = "screen and (prefers-color-scheme: dark)"
_MEDIA_TYPES = {
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}


def handout_html(files: AssignmentFiles) -> str:
    """Render the handout as one HTML page, with its pictures and formulas inside it."""
    assignment = read_manifest(files.manifest)
    body = embed_pictures(_body(handout_text(files, assignment), files.handout), files)
    style = Path(__file__).with_name("handout.css").read_text(encoding="utf-8")
    light, dark = (
        "\n".join(HtmlFormatter(style=name).get_token_style_defs("pre"))
        for name in ("friendly", "github-dark")
    )
    colours = f"@media not {_DARK} {{\n{light}\n}}\n@media {_DARK} {{\n{dark}\n}}"
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html.escape(assignment.title)}</title>\n<style>\n{style}{colours}\n</style>\n"
        f"</head>\n<body>\n<main>\n{body}</main>\n</body>\n</html>\n"
    )


def embed_pictures(page: str, files: AssignmentFiles) -> str:
    """Replace the source of each `<img>` with the picture itself."""

    def embed(match: re.Match[str]) -> str:
        return f'{match[1]}"{_picture_uri(html.unescape(match[3]), files)}"'

    return _PICTURE.sub(embed, page)


def _picture_uri(source: str, files: AssignmentFiles) -> str:
    """Give a picture that the handout names as a `data:` address."""
    if source.startswith("data:"):
        return source
    path = (files.public / unquote(source)).resolve()
    if urlsplit(source).netloc or not (
        path.is_relative_to(files.public.resolve()) and path.is_file()
    ):
        raise GraderError(
            f"{files.handout} shows {source}, which is not a file in {files.public}. "
            "Put the picture there, and list it under `files` in assignment.toml."
        )
    if path.suffix.lower() not in _MEDIA_TYPES:
        raise GraderError(f"{files.handout}: browsers cannot show {source}. Save it as PNG or SVG.")
    data = base64.b64encode(path.read_bytes()).decode()
    return f"data:{_MEDIA_TYPES[path.suffix.lower()]};base64,{data}"


def _body(text: str, path: Path) -> str:
    markdown = _markdown(path)

    def render(tokens: list[Token]) -> str:
        return str(markdown.renderer.render(tokens, markdown.options, {}))

    tokens = markdown.parse(text)
    fit_tables(tokens, lambda cell: render([cell]))
    add_contents(tokens, lambda heading: render([heading]))
    return render(tokens)


def _markdown(path: Path) -> MarkdownIt:
    def maths(latex: str, options: dict[str, Any]) -> str:
        formula = mathml(latex, block=options["display_mode"])
        if not formula:
            raise GraderError(f"{path}: the formula `{latex}` cannot be read. Correct it.")
        return formula

    markdown = MarkdownIt("commonmark", {"highlight": _coloured})
    markdown.enable(["table", "strikethrough"]).use(anchors_plugin, max_level=4)
    markdown.add_render_rule("code_inline", _inline_code)
    # As on GitHub, "$5 or $10" is not a formula.
    return markdown.use(
        dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True, renderer=maths
    )


def _inline_code(renderer: object, tokens: list[Token], at: int, *rest: object) -> str:
    """Write a piece of code, in which no line may break after the dashes of an option."""
    code = re.sub(
        r"(?<!\S)--?\w+", r'<span class="option">\g<0></span>', html.escape(tokens[at].content)
    )
    return f"<code>{code}</code>"


def _coloured(code: str, language: str, attributes: str) -> str:
    try:
        return str(highlight(code, get_lexer_by_name(language), HtmlFormatter(nowrap=True)))
    except ClassNotFound:
        return ""
