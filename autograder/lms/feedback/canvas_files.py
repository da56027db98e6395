"""Feedback in the form of the student's own file, whose name Canvas gives to what we upload."""

import io
import json
import re
import textwrap
import warnings
import zipfile
from contextlib import suppress
from functools import cache
from typing import Any

from inscriptis import get_text
from inscriptis.css_profiles import CSS_PROFILES
from inscriptis.html_properties import Display
from inscriptis.model.config import ParserConfig
from inscriptis.model.html_element import HtmlElement

from autograder.intake.entries import Unreadable
from autograder.intake.kinds import FileKind, kind_of
from autograder.intake.text import notebook_cells, read_text
from autograder.model.submission import SubmittedFile

_WIDTH = 96
_A4_INCHES = (8.27, 11.69)
_LINES_ON_A_PAGE = 64
_NOT_IN_A_COMMENT = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")


def can_carry_feedback(name: str) -> bool:
    """Say whether feedback can be written as the kind of file that this name promises."""
    is_document = name.lower().endswith((".html", ".htm", ".txt", ".md", ".pdf"))
    return is_document or kind_of(name) in (FileKind.MODULE, FileKind.NOTEBOOK, FileKind.ZIP)


def in_form_of(file: SubmittedFile, page: str) -> bytes:
    """Give a feedback page as the kind of file that the student handed in."""
    kind = kind_of(file.path)
    if kind is FileKind.MODULE:
        return _module(file, page_text(page)).encode()
    if kind is FileKind.NOTEBOOK:
        return json.dumps(_notebook(file, page_text(page)), indent=1).encode()
    if kind is FileKind.ZIP:
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("feedback.html", page)
        return data.getvalue()
    if file.path.lower().endswith(".pdf"):
        return _pdf(page_text(page))
    return (page if file.path.lower().endswith((".html", ".htm")) else page_text(page)).encode()


def page_text(page: str) -> str:
    """Give the words of a feedback page, without its pictures and what it keeps folded away."""
    lines = []
    for line in _NOT_IN_A_COMMENT.sub("\ufffd", get_text(page, _layout())).splitlines():
        indent = " " * min(len(line) - len(line.lstrip()) + 4, 20)
        lines += textwrap.wrap(line, _WIDTH, subsequent_indent=indent) or [""]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n") + "\n"


@cache
def _layout() -> ParserConfig:
    css = dict(CSS_PROFILES["strict"])
    css |= {tag: HtmlElement(display=Display.none) for tag in ("details", "figure", "svg")}
    css["section"] = HtmlElement(display=Display.block, margin_before=1, margin_after=1)
    css["h2"] = HtmlElement(display=Display.block, margin_before=1, prefix="== ")
    css["span"] = HtmlElement(display=Display.inline, prefix=" ")
    css["h3"] = HtmlElement(display=Display.inline, prefix=" ")
    css["dt"] = HtmlElement(display=Display.block, padding_inline=2)
    css["dd"] = HtmlElement(display=Display.block, padding_inline=6)
    css["code"] = HtmlElement(display=Display.inline, prefix="`", suffix="`")
    return ParserConfig(css=css)


def _pdf(feedback: str) -> bytes:
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    data, lines = io.BytesIO(), feedback.expandtabs().splitlines()
    # A letter that the font lacks is drawn as a box, with a warning that staff cannot act on.
    with warnings.catch_warnings(action="ignore"), PdfPages(data) as pdf:
        for start in range(0, len(lines), _LINES_ON_A_PAGE):
            text = "\n".join(lines[start : start + _LINES_ON_A_PAGE])
            sheet = Figure(figsize=_A4_INCHES)
            sheet.text(0.07, 0.95, text, va="top", family="monospace", size=8.5, parse_math=False)
            pdf.savefig(sheet)
    return data.getvalue()


def _module(file: SubmittedFile, feedback: str) -> str:
    # Python reads an encoding from the first two lines, so those hold only our own words.
    lines = ["Feedback on your work", "", *feedback.splitlines(), ""]
    code = ""
    with suppress(Unreadable):
        code = read_text(file, "").text
        lines.append("Your code follows. The line numbers above count from the next line as 1.")
    return "".join(f"# {line}".rstrip() + "\n" for line in lines) + code


def _notebook(file: SubmittedFile, feedback: str) -> dict[str, Any]:
    notebook: dict[str, Any] = {"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    with suppress(Unreadable, ValueError):
        notebook_cells(file.data or b"")  # refuses what is not a notebook
        notebook |= json.loads(file.data or b"", strict=False)
    # Indented, so that Markdown shows it as it is.
    source = (
        "# Feedback on your work\n\nYour notebook follows. Cell numbers count from the next cell "
        f"as 1.\n\n{textwrap.indent(feedback, '    ')}"
    )
    cell = {"cell_type": "markdown", "metadata": {}, "source": source}
    if notebook["nbformat_minor"] not in range(5):
        cell["id"] = "gradekit-feedback"
    return notebook | {"cells": [cell, *notebook["cells"]]}
