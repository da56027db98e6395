"""Recognises an exercise whose stub has some given code in it, and has not been worked on."""

import ast

from autograder.judge.guests import GuestSetup
from autograder.model.judgement import ExerciseResult
from autograder.model.work import SourceFile
from autograder.source.program import CompiledWork
from autograder.source.statements import parsed


def is_as_given(result: ExerciseResult, program: CompiledWork, setup: GuestSetup) -> bool:
    """Say whether an exercise that earned nothing is still the stub's own definition."""
    name, path = result.name, setup.assignment.file_of(result.name)
    own = [s for s in program.statements if name in s.defines or name in s.changes]
    written = [s for s in own if not isinstance(s.node, ast.ImportFrom)]
    if result.score or len(written) != 1 or "NotImplementedError" not in written[0].uses:
        return False
    given = parsed(SourceFile(path, "", setup.starter.get(path, "")), ())
    node = written[0].node
    return node is not None and ast.dump(node) in map(ast.dump, given)
