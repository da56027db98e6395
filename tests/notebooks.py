"""Small instructors' notebooks, and the ways in which students change them."""

import copy
import json
import textwrap


def cell(kind, source, name=None, **flags):
    source = textwrap.dedent(source).strip("\n")
    made = {"cell_type": kind, "metadata": {}, "source": source}
    if kind == "code":
        made |= {"outputs": flags.pop("outputs", []), "execution_count": None}
    if name:
        unset = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        made["metadata"]["nbgrader"] = unset | {"grade_id": name} | flags
    return made


def code(source, **options):
    return cell("code", source, **options)


def prose(source):
    return cell("markdown", source)


def answer(name, source):
    return cell("code", source, name, solution=True)


def graded(name, source, points=1):
    return cell("code", source, name, grade=True, locked=True, points=points)


def by_hand(kind, name, source, points):
    return cell(kind, source, name, grade=True, solution=True, points=points)


def text_of(cells, kernel="a-kernel-that-is-gone"):
    spec = {"name": kernel, "display_name": "Python", "language": "python"}
    notebook = {"cells": cells, "metadata": {"kernelspec": spec}}
    return json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 4})


def name_of(cell):
    return cell["metadata"].get("nbgrader", {}).get("grade_id")


def written(cells, **sources):
    """The cells, with new text in those of these names."""
    cells = copy.deepcopy(cells)
    for each in cells:
        each["source"] = "".join(sources.pop(name_of(each), each["source"]))
    assert not sources
    return cells


def stripped(cells):
    return [each | {"metadata": {}} for each in cells]


def position(cells, name):
    return [name_of(each) for each in cells].index(name)
