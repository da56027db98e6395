"""Lines, columns and a progress bar."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from unicodedata import east_asian_width

import click


def say(line: str = "", *, err: bool = False) -> None:
    """Print a line without control characters, so that no student's text steers the terminal."""
    click.echo("".join(char if char.isprintable() else " " for char in line), err=err)


def say_columns(rows: Sequence[Sequence[str]]) -> None:
    """Print rows in aligned columns, and leave out a column that is empty."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (text + " " * (w - _width(text)) for text, w in zip(row, widths, strict=True) if w)
        say(f"  {'  '.join(cells)}".rstrip())


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Show a bar on a terminal. Give the function to call with how many are done, of how many."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _width(text: str) -> int:
    return len(text) + sum(east_asian_width(char) in "WF" for char in text)
