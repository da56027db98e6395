"""What may be shown as the place of an error, and what counts as unwritten."""

import marshal

import pytest

from autograder.model.work import Work
from autograder.source.program import CompiledWork

SOURCE = '''\
def mean(x):
    """One.

    Two."""
    # a comment

    if (x and
            x[0]):
        # another
        return [
            1 / 0,
        ]
    else:
        try:
            pass
        except OSError:
            raise
'''


def test_a_line_maps_to_the_start_of_its_statement_or_to_nothing():
    program = CompiledWork(Work.of("stats", SOURCE), ["mean"])
    places = {line: program.place((0, line)) for line in range(-2, 40)}
    shown = {line: int(place.label.split()[-1]) for line, place in places.items() if place}
    assert shown == {1: 1, 7: 7, 8: 7, 10: 10, 11: 10, 12: 10, 14: 14, 15: 15, 16: 16, 17: 17}
    assert places[11].code == "return ["
    assert (program.place((1, 1)), program.place((-1, 1)), program.place(None)) == (None,) * 3


def test_work_padded_with_statements_has_no_places():
    assert (
        CompiledWork(Work.of("stats", "def mean(x):\n" + "    x\n" * 5000), []).place((0, 9))
        is None
    )


@pytest.mark.parametrize(
    ("definition", "is_written"),
    [
        ('class Empty(ValueError):\n    """No data."""', True),
        ("class Empty(ValueError): pass", True),
        ('class Empty(ValueError):\n    """No data."""\n    # TODO: add to this.\n    pass', False),
        ("class Empty(ValueError):\n    # YOUR CODE HERE\n    raise NotImplementedError()", False),
        ("class Empty(list):\n    def pop(self):\n        raise NotImplementedError", False),
        ("class Empty:\n    pass", False),
    ],
)
def test_an_exception_class_needs_no_body_but_its_stub_is_unwritten(definition, is_written):
    scope = {}
    for statement in CompiledWork(Work.of("stats", definition), ["Empty"]).statements:
        exec(marshal.loads(statement.code), scope)
    assert isinstance(scope["Empty"], type) is is_written
