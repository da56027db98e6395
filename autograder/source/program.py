"""Compiles a student's work into top-level statements, and notes which names use which."""

import ast
import keyword
import marshal
import re
import unicodedata
import warnings
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property

from autograder.model.assignment import Exercise, ExerciseKind
from autograder.model.judgement import Place
from autograder.model.work import SourceFile, Work
from autograder.source.compiling import Statement, StatementKind, compiled
from autograder.source.nodes import (
    Definition,
    called_in,
    decorators_of,
    is_self_check,
    is_unwritten,
    left_blank,
    one_import_each,
    undecorated,
)
from autograder.source.places import statement_starts
from autograder.source.statements import MAX_STATEMENTS, Unparsed, split

_MAX_QUOTED = 200
_MAX_PLACES = 4096
_MAX_HOISTED = 20
_INNER_IMPORT = re.compile(
    r"^[ \t]+(?:import|from) +((?:numpy|scipy)[\w.]*)(?: +import +(\w+))?", re.M
)
_HOISTED = "try: __import__({library!r}, fromlist=[{name!r}])\nexcept Exception: pass"
_DEFINING = (StatementKind.DEFINITION, StatementKind.FALLBACK)
_GLOBAL = re.compile(r"\bglobal +([\w, ]+)")


class CompiledWork:
    """A work as compiled top-level statements. The main module comes last in `sources`."""

    def __init__(self, work: Work, exercises: Collection[str]) -> None:
        self.work = work
        self.sources = [*work.helpers, work.main]
        self.statements: list[Statement] = []
        self.unparsed: list[tuple[int, Unparsed]] = []
        self.called: set[str] = set()  # the names that its functions call
        self._exercises = exercises
        self._read = 0
        self._lines = [source.text.split("\n") for source in self.sources]
        with warnings.catch_warnings(action="ignore"):
            for module, source in enumerate(self.sources):
                self._add_module(module, source)
        self.functions = self.defined_by(*_DEFINING)
        self._uses: dict[str, set[str]] = {}
        for statement in self.statements:
            # An exercise that is a variable is also made by a line such as `model.fit(X, y)`.
            for name in (*statement.defines, *(n for n in statement.changes if n in exercises)):
                if statement.kind is not StatementKind.OTHER or name not in self.functions:
                    self._uses.setdefault(name, set()).update(statement.uses)
        # A script uses whatever its own lines do.
        for exercise in exercises.values() if isinstance(exercises, Mapping) else ():
            if isinstance(exercise, Exercise) and exercise.kind is ExerciseKind.SCRIPT:
                own = [s for s in self.statements if self.sources[s.module].name == exercise.file]
                lines = (s.uses for s in own if s.kind is StatementKind.OTHER)
                self._uses.setdefault(exercise.name, set()).update(*lines)

    @property
    def is_too_long(self) -> bool:
        """Say whether the work has too many statements, so that the rest were not read."""
        return max(self._read, len(self.statements) + len(self.unparsed)) > MAX_STATEMENTS

    @cached_property
    def needed(self) -> set[str]:
        """Give the exercises, and every name that they draw on."""
        return self.reach(self._exercises)

    @cached_property
    def made_global(self) -> set[str]:
        """Give the names that its functions declare `global`."""
        lists = (names for source in self.sources for names in _GLOBAL.findall(source.text))
        return {name.strip() for names in lists for name in names.split(",")}

    def defined_by(self, *kinds: StatementKind) -> set[str]:
        """Give the names that the statements of these kinds define."""
        return {name for s in self.statements if s.kind in kinds for name in s.defines}

    def reach(self, names: Iterable[str], without: Collection[str] = ()) -> set[str]:
        """Give these names and all that their definitions mention, however indirectly."""
        return _reachable(names, self._uses, without)

    def users_of(self, name: str) -> set[str]:
        """Give the functions that mention a name, however indirectly."""
        return _reachable([name], self._mentioned_by) & self.functions

    @cached_property
    def _mentioned_by(self) -> dict[str, set[str]]:
        users: dict[str, set[str]] = {}
        for user, names in self._uses.items():
            for name in names:
                users.setdefault(name, set()).add(user)
        return users

    def place(self, where: tuple[int, int] | None) -> Place | None:
        """Give the statement on a line, if any. The numbers are the guest's, and may be forged."""
        if not where or where[0] not in range(len(self._starts)):
            return None
        module, line = where[0], self._starts[where[0]].get(where[1], 0)
        if not 0 < line <= len(self._lines[module]):
            return None
        code = self._lines[module][line - 1].strip()[:_MAX_QUOTED]
        return Place(self.sources[module].label(line), code)

    @cached_property
    def _starts(self) -> list[dict[int, int]]:
        starts = [statement_starts(source, self._exercises) for source in self.sources]
        # Work with very many statements could leak a hidden input by choosing which one raises.
        # So such work is shown no places.
        return starts if sum(len(set(s.values())) for s in starts) <= _MAX_PLACES else []

    def defined_at(self, where: tuple[int, int]) -> tuple[str, ...]:
        """Give the names that are defined by the statement at a module and line."""
        module, line = where
        found = (s.defines for s in self.statements if s.module == module and line in s.lines)
        return next(found, ())

    def homes(self, name: str) -> list[int]:
        """List the modules in which an exercise's name means that exercise."""
        main = len(self.sources) - 1
        found = [s for s in self.statements if name in s.defines]
        if any(s.module == main and s.kind is StatementKind.DEFINITION for s in found):
            return [main]
        return [main, *(s.module for s in found if s.kind in _DEFINING)]

    def without_decorators(self, statement: Statement, lacking: set[str]) -> Statement | None:
        """Give a definition less the decorators that start from these names, if it has any."""
        definition = statement.decorated
        if not definition or not lacking & decorators_of(definition):
            return None
        source = self.sources[statement.module]
        return compiled(statement.module, source, undecorated(definition, lacking))

    def failing(self, module: int, line: int, name: str, error: str, says: str) -> Statement:
        """Give a function that raises an error, to stand for a name that could not be defined."""
        placeholder = self._placeholder(module, name, line, error, says)
        return replace(placeholder, kind=StatementKind.FALLBACK)

    def _add_module(self, module: int, source: SourceFile) -> None:
        # A library imported inside a function is loaded ahead, outside that exercise's time.
        for library, name in [*dict.fromkeys(_INNER_IMPORT.findall(source.text))][:_MAX_HOISTED]:
            text = _HOISTED.format(library=library, name=name or "_")
            code = marshal.dumps(compile(text, "<import>", "exec"))
            uses = frozenset([library])
            hoisted = Statement(module, range(1, 1), StatementKind.IMPORT, code, (), uses)
            self.statements.append(hoisted)
        previous: ast.stmt | Unparsed | None = None
        for piece in split(source, self._exercises):
            if self.is_too_long:
                return
            self._read += 1
            if isinstance(piece, Unparsed):
                self._add_unparsed(module, piece)
            elif isinstance(piece, Definition) and self._is_unwritten(module, piece):
                stub = self._placeholder(module, piece.name, piece.lineno, "NotImplementedError")
                self.statements.append(stub)
            elif not is_self_check(piece) and left_blank(piece) not in self._exercises:
                self._add_statement(module, piece, previous)
            previous = piece

    def _add_statement(self, module: int, node: ast.stmt, previous: object) -> None:
        source = self.sources[module]
        try:
            self.statements += [compiled(module, source, part) for part in one_import_each(node)]
            self.called |= called_in(node) if isinstance(node, Definition) else set()
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            unparsed = Unparsed.of(error, node.lineno, 0, getattr(node, "name", ""))
            if isinstance(node, ast.Return) and _lacks_return(previous) and self.statements:
                # The last line of the function above has lost its indent.
                unparsed = replace(unparsed, name="".join(self.statements.pop().defines))
            self._add_unparsed(module, unparsed)

    def _add_unparsed(self, module: int, piece: Unparsed) -> None:
        self.unparsed.append((module, piece))
        name = unicodedata.normalize("NFKC", piece.name)  # as Python reads it
        if name.isidentifier() and name not in (*keyword.kwlist, "__debug__"):
            placeholder = self._placeholder(module, name, piece.line, piece.kind, piece.message)
            self.statements.append(placeholder)

    def _placeholder(
        self, module: int, name: str, line: int, error: str, says: str = ""
    ) -> Statement:
        """Make a function that raises `error`, for a definition that is unwritten or broken."""
        message = says or f"{name} is not written yet"
        text = f"def {name}(*args, **kwargs): raise {error}({message!r})"
        tree = ast.increment_lineno(ast.parse(f"{text}\n{name}._unwritten = {not says}"), line - 1)
        code = marshal.dumps(compile(tree, self.sources[module].name, "exec"))
        # A stub gives way to a working definition above it. So does a broken one in a notebook,
        # since cells run in any order and this one may be a leftover.
        gives_way = not says or self.sources[module].cells
        kind = StatementKind.FALLBACK if gives_way else StatementKind.DEFINITION
        return Statement(module, range(line, line + 1), kind, code, (name,), frozenset())

    def _is_unwritten(self, module: int, node: Definition) -> bool:
        return node.name in self._exercises and is_unwritten(node, self._lines[module])


def _reachable(
    names: Iterable[str], links: Mapping[str, set[str]], without: Collection[str] = ()
) -> set[str]:
    found: set[str] = set()
    new = set(names)
    while new := new.difference(found, without):
        found |= new
        new = set().union(*(links[name] for name in new & links.keys()))
    return found


def _lacks_return(node: object) -> bool:
    return isinstance(node, ast.FunctionDef) and not isinstance(node.body[-1], ast.Return)
