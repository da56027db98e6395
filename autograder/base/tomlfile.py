"""Reads a TOML file into a typed value, with errors that name the file, the key and the fix."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from autograder.base.errors import GraderError
from autograder.base.files import read_text

Table = TypeVar("Table", bound=msgspec.Struct)


def read_toml(path: Path) -> dict[str, Any]:
    """Read a TOML file as a dictionary."""
    try:
        # Text pasted from a web page has no-break spaces, which nobody can see to remove.
        return tomllib.loads(read_text(path).replace("\xa0", " "))
    except tomllib.TOMLDecodeError as error:
        raise GraderError(f"{path} is not valid TOML: {error}. Correct that line.") from None


def convert(table: object, kind: type[Table], path: Path, section: str = "") -> Table:
    """Check one table of the file at `path`, and give it as a `kind`.

    `section` is the table's dotted name, for errors.
    """
    where = f"{path}, [{section}]" if section else str(path)
    keys = kind.__struct_fields__
    for key in table if isinstance(table, dict) else ():
        if key not in keys:
            near = difflib.get_close_matches(key.lower(), keys, n=1)
            fix = f"Did you mean `{near[0]}`?" if near else f"The keys are {', '.join(keys)}."
            raise GraderError(f"{where}: unknown key `{key}`. {fix}")
    try:
        return msgspec.convert(table, kind, strict=False)
    except msgspec.ValidationError as error:
        if missing := re.match(r"Object missing required field (`\w+`)", str(error)):
            raise GraderError(f"{where}: the key {missing[1]} is missing. Add it.") from None
        problem, _, key = str(error).partition(" - at `$.")
        where += f", key `{key}" if key else ""
        raise GraderError(f"{where}: {problem}. Change the value.") from None
