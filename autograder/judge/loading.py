"""Chooses which of a program's top-level statements a guest runs, and in what order."""

from collections.abc import Collection
from importlib.util import find_spec

from autograder.judge.layout import imported_sources
from autograder.model.assignment import Assignment, ExerciseKind
from autograder.source.compiling import Statement, StatementKind
from autograder.source.program import CompiledWork
from autograder.source.relevance import worth_running

_SLOW_TO_IMPORT = frozenset(
    {"matplotlib", "mpl_toolkits", "pylab", "seaborn", "plotly", "pandas", "scipy", "sklearn"}
    | {"IPython", "tqdm", "sympy", "torch", "tensorflow", "jax"}
)


def statements_to_run(
    program: CompiledWork,
    assignment: Assignment,
    barred: Collection[str],
    read_by_checks: Collection[str] | None,
) -> list[Statement]:
    """List the statements to run. Unless it is known what the checks read, that is all of them."""
    statements = program.statements
    # Where an exercise is a variable, the top level is the work and not an experiment.
    if read_by_checks is not None and not assignment.of_kind(ExerciseKind.VARIABLE):
        wanted = [*assignment.exercises, *read_by_checks]
        statements = worth_running(program, wanted, _slow_packages(program, assignment, barred))
    if not assignment.modules:
        return statements
    modules = map(program.sources.index, imported_sources(program.sources, assignment))
    return [s for module in modules for s in statements if s.module == module]


def names_in_use(
    program: CompiledWork, assignment: Assignment, statements: list[Statement]
) -> set[str]:
    """Give the names in the code that may run, which include the modules that it imports."""
    if assignment.of_kind(ExerciseKind.SCRIPT):
        statements = program.statements
    running = [s for s in statements if s.kind is not StatementKind.DEFINITION and s.can_run]
    return program.needed | program.reach(name for s in running for name in s.uses)


def _slow_packages(
    program: CompiledWork, assignment: Assignment, barred: Collection[str]
) -> set[str]:
    """Name the packages that take long to import. One that fails does so at once."""
    imports = (s for s in program.statements if s.kind is StatementKind.IMPORT)
    named = {name.partition(".")[0] for statement in imports for name in statement.uses}
    libraries = {name for name in named & _SLOW_TO_IMPORT if name not in barred and find_spec(name)}
    return libraries | {file.removesuffix(".py") for file in assignment.files}
