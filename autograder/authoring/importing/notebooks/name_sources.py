"""Works out from the solution where each test gets its names, and which it may share."""

import ast
import builtins
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from autograder.authoring.importing.notebooks.prepared import (
    PreparedNotebook,
    grading_of,
    notebook_text,
    statements_of,
)
from autograder.model.notebook_plan import CellStyle, CellTest, FixedCell, NotebookPlan, Sources
from autograder.source.nodes import Definition, Import, bound_by, top_level_nodes
from autograder.suites.foreign.trimming import words_in

_SETTING = re.compile(r"\w+\.(set_printoptions\(|set_option\(|options\.[\w.]+ = )")


@dataclass(frozen=True)
class _Statement:
    """A top-level statement of the solution, outside its tests."""

    node: ast.stmt
    is_given: bool  # students have it too
    is_in_answer: bool


def plan_of(prepared: PreparedNotebook) -> NotebookPlan:
    """Make the plan by which a notebook is judged."""
    order = list(_in_order(prepared))
    statements = [item for item in order if isinstance(item, _Statement)]
    nodes = [statement.node for statement in statements]
    answers = {s.node.name for s in statements if s.is_in_answer and isinstance(s.node, Definition)}
    read_by_functions = {name for node in nodes for name in _read_within(node)}
    read_anywhere = {name for node in nodes for name in _read(node)}
    made_global = _globals(nodes)
    supply = _Supply(read_anywhere, words_in("\n".join(_test_sources(prepared))))
    tests: dict[str, CellTest] = {}
    for position, item in enumerate(order):
        if isinstance(item, _Statement):
            supply.note(item)
            continue
        later = (s.node for s in order[position:] if isinstance(s, _Statement))
        needed = read_by_functions | answers | _read_before_bound(later)
        sources = _with_shared(supply.sources(), item, needed, answers)
        handed_over = tuple(sorted(made_global.intersection(sources.shared)))
        tests[item.id] = replace(item, sources=replace(sources, handed_over=handed_over))
        supply.note_test(item)
    in_tests = [node for source in _test_sources(prepared) for node in statements_of(source)]
    return NotebookPlan(
        {
            key: FixedCell(cell.code, tuple(tests[test.id] for test in cell.tests))
            for key, cell in prepared.cells.items()
        },
        prepared.before_each_cell,
        notebook_text(prepared.solution),
        bound=tuple(sorted({name for node in nodes for name in bound_by(node)} | made_global)),
        functions=tuple(sorted(answers)),
        imports=tuple(
            dict.fromkeys(name for node in nodes + in_tests for name in modules_in(node))
        ),
    )


def _test_sources(prepared: PreparedNotebook) -> list[str]:
    return [test.source for cell in prepared.cells.values() for test in cell.tests]


def _in_order(prepared: PreparedNotebook) -> Iterator[_Statement | CellTest]:
    released = {grading_of(cell).get("grade_id"): cell.source for cell in prepared.released.cells}
    for cell in prepared.solution.cells:
        grading = grading_of(cell)
        fixed = prepared.cells.get(grading.get("grade_id", ""))
        if fixed:
            yield from fixed.tests
        if cell.cell_type != "code":
            continue
        is_answer = bool(grading.get("solution"))
        stub = released.get(grading["grade_id"], "") if is_answer else cell.source
        lines = {line.strip() for line in stub.split("\n")}
        given = {ast.dump(node) for node in statements_of(stub)}
        for node in statements_of(fixed.code if fixed else cell.source):
            yield _Statement(node, ast.dump(node) in given or ast.unparse(node) in lines, is_answer)


class _Supply:
    """Follows which names the course's own imports and helpers bind, from cell to cell."""

    def __init__(self, read_by_solution: set[str], in_tests: set[str]) -> None:
        self._read_by_solution, self._wanted = read_by_solution, in_tests
        self._supplied: dict[str, str] = {}
        self._expected: dict[str, str] = {}
        self._libraries: list[str] = []
        self._settings: list[str] = []

    def note(self, statement: _Statement) -> None:
        node = statement.node
        earlier = {name: self._supplied.pop(name, "") for name in bound_by(node)}
        for name in earlier:
            self._expected.pop(name, None)
        if isinstance(node, Import):
            for name, text in _imports(node).items():
                if name == "*":
                    self._libraries += modules_in(node)[:1] * statement.is_given
                elif statement.is_given or earlier[name] == text:
                    # `import a.b` adds to what `import a.c` gave.
                    is_more = text.startswith(f"import {name}.") and earlier[name][:7] == "import "
                    self._supplied[name] = f"{earlier[name]}\n{text}" if is_more else text
                else:
                    self._expected[name] = text
        elif isinstance(node, ast.FunctionDef) and not (
            statement.is_in_answer or node.decorator_list
        ):
            is_stateless = not _globals([node]) and not node.args.defaults
            if node.name not in self._read_by_solution and (is_stateless or _asserts(node)):
                self._supplied[node.name] = ast.unparse(node)
                self._wanted |= words_in(self._supplied[node.name])
        elif statement.is_given and _SETTING.match(ast.unparse(node)):
            self._settings.append(ast.unparse(node))
            self._wanted |= words_in(self._settings[-1])

    def note_test(self, test: CellTest) -> None:
        for node in statements_of(test.source) if test.style is CellStyle.CELL else ():
            for name in bound_by(node):
                self._supplied.pop(name, None)
            if isinstance(node, Import):
                self._supplied |= {n: text for n, text in _imports(node).items() if n != "*"}

    def sources(self) -> Sources:
        return Sources(
            {name: text for name, text in self._supplied.items() if name in self._wanted},
            {name: text for name, text in self._expected.items() if name in self._wanted},
            tuple(self._libraries),
            tuple(self._settings),
        )


def _with_shared(sources: Sources, test: CellTest, needed: set[str], answers: set[str]) -> Sources:
    """Add the names that a test may share: public ones, and those that the work should read."""
    if test.style is not CellStyle.CELL:
        return sources
    whole, public = statements_of(test.source), statements_of(test.public_source)
    seen = {ast.dump(node) for node in public}
    hidden = {name for node in whole if ast.dump(node) not in seen for name in bound_by(node)}
    calls = (inner for node in whole for inner in ast.walk(node) if isinstance(inner, ast.Call))
    passed = {
        argument.id
        for call in calls
        if isinstance(call.func, ast.Name) and call.func.id in answers
        for argument in (*call.args, *(keyword.value for keyword in call.keywords))
        if isinstance(argument, ast.Name)
    }
    bound = {name for node in whole for name in bound_by(node)}
    patched = words_in(test.source) & needed  # as by `mock.patch("__main__.helper")`
    definitions: dict[str, str] = {}
    for node in whole:
        for name in bound_by(node):
            definitions.pop(name, None)
        if isinstance(node, Import):
            definitions |= _imports(node)
        elif isinstance(node, Definition) and node.name not in hidden:
            definitions[node.name] = ast.unparse(node)
    # A test may hide a built-in or an import, to see that the work does without it.
    shadowed = bound & {*vars(builtins), *sources.supplied, *sources.expected}
    shared = (bound - hidden) | (bound & passed) | patched | shadowed
    imports = sources.expected | sources.supplied | definitions
    replaced = tuple(dict.fromkeys(_replaced_in_libraries(whole, imports)))
    return replace(
        sources, shared=tuple(sorted(shared)), replaced=replaced, definitions=definitions
    )


def _replaced_in_libraries(statements: list[ast.stmt], imports: dict[str, str]) -> Iterator[str]:
    """Give the full name of each attribute of an imported module that is assigned or deleted."""
    for node in (inner for statement in statements for inner in ast.walk(statement)):
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
            root, _, rest = ast.unparse(node).partition(".")
            match statements_of(imports.get(root, "")):
                case [ast.Import([alias]), *_]:
                    yield f"{alias.name if alias.asname else root}.{rest}"
                case [ast.ImportFrom(module, [alias])]:
                    yield f"{module}.{alias.name}.{rest}"


def _imports(node: Import) -> dict[str, str]:
    """Give a statement for each name that an import binds."""
    found = {}
    for alias in node.names:
        single = (
            ast.Import([alias])
            if isinstance(node, ast.Import)
            else ast.ImportFrom(node.module, [alias], 0)
        )
        found[alias.asname or alias.name.partition(".")[0]] = ast.unparse(single)
    return found


def modules_in(statement: ast.stmt) -> list[str]:
    """List what a statement may import as a module, at any depth."""
    found = []
    for node in ast.walk(statement):
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            found += [
                node.module,
                *(f"{node.module}.{a.name}" for a in node.names if a.name != "*"),
            ]
    return found


def _read(statement: ast.AST) -> set[str]:
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return {name.id for name in names if not isinstance(name.ctx, ast.Store)}


def _read_within(statement: ast.stmt) -> set[str]:
    """Give the global names that a statement's functions use when they are called."""
    found = _globals([statement])
    for scope in top_level_nodes(statement):
        if isinstance(scope, Definition | ast.Lambda):
            inner = list(ast.walk(scope))
            own = {node.arg for node in inner if isinstance(node, ast.arg)}
            own |= {n.id for n in inner if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
            found |= _read(scope) - (set() if isinstance(scope, ast.ClassDef) else own)
    return found


def _read_before_bound(statements: Iterator[ast.stmt]) -> set[str]:
    read: set[str] = set()
    bound: set[str] = set()
    for node in statements:
        if not isinstance(node, Definition):
            read |= (
                _read(node) | (bound_by(node) if isinstance(node, ast.AugAssign) else set())
            ) - bound
        bound |= bound_by(node)
    return read


def _globals(statements: list[ast.stmt]) -> set[str]:
    nodes = (node for statement in statements for node in ast.walk(statement))
    return {name for node in nodes if isinstance(node, ast.Global) for name in node.names}


def _asserts(function: ast.FunctionDef) -> bool:
    return not _globals([function]) and "assert" in ast.unparse(function)
