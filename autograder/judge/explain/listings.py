"""Sets out the student's own lines for them to read, with the values that those lines computed."""

import ast
from collections.abc import Iterable, Mapping

from autograder.judge.explain.blame import Blame
from autograder.judge.explain.traces import Seen, Spot, Trace
from autograder.model.judgement import CodeListing, ListedLine, Place, Pointer
from autograder.model.work import Work
from autograder.sandbox.describe import printable
from autograder.source.nodes import lines_of
from autograder.source.routines import Routine, is_text, own_expressions

_MAX_FUNCTIONS = 6
_MAX_LINES = 70  # of each
_MAX_CODE = 200
_MAX_CHAIN = 8
_ON_ONE_LINE = 60  # characters of several values together
_CONTEXT = 3  # lines above one that is in no function


class Lister:
    """Quotes one work. Every line is looked up by its number, and none comes from a guest."""

    def __init__(self, work: Work) -> None:
        self._sources = [*work.helpers, work.main]
        self._lines = [source.text.split("\n") for source in self._sources]

    def pointer(self, blame: Blame) -> Pointer:
        """Give a blamed line as the student finds it."""
        source = self._sources[blame.spot.module]
        cell, line = source.position(blame.spot.line)
        return Pointer(
            source.name, cell, line, self._code(blame.spot).strip(), printable(blame.says)
        )

    def spot_of(self, place: Place) -> Spot | None:
        """Give the line that a place stands for."""
        for module, source in enumerate(self._sources):
            for line in range(1, len(self._lines[module]) + 1):
                if source.label(line) == place.label:
                    return Spot(module, line)
        return None

    def functions(self, trace: Trace, blame: Blame | None) -> list[CodeListing]:
        """List the functions that an example reached, and the blamed line if it is elsewhere."""
        reached = [r for r, visit in trace.visits.items() if visit.values or _holds(r, blame)]
        reached.sort(key=lambda routine: (routine not in trace.entries, not _holds(routine, blame)))
        shown = [r for at, r in enumerate(reached) if at < _MAX_FUNCTIONS or _holds(r, blame)]
        listings = [self.function(r, trace.visits[r].values, blame) for r in shown]
        if blame and not any(_holds(routine, blame) for routine in shown):
            listings.insert(0, self.passage(blame.spot.line, blame))
        return listings

    def function(
        self, routine: Routine, values: Mapping[int, list[Seen]], blame: Blame | None
    ) -> CodeListing:
        """List one function without its docstring, or of a long one the part round the mark."""
        first = routine.node.body[0]
        skipped = lines_of(first) if is_text(first) and first.lineno > routine.node.lineno else ()
        text = self._lines[routine.module]
        numbers = [n for n in routine.lines if n not in skipped and text[n - 1].strip()]
        # A statement's values go below its last line, so that they do not break it up.
        ends = {node.lineno: _last_own_line(node) for node in routine.statements}
        heading = [n for n in numbers if n < first.lineno and text[n - 1].lstrip()[0] != "#"]
        ends[routine.lines[0]] = max(heading, default=first.lineno)
        placed = {ends.get(line, line): seen for line, seen in values.items()}
        if blame and _holds(routine, blame):
            above = sum(number < blame.spot.line for number in numbers)
            numbers = numbers[max(0, min(above - _MAX_LINES // 2, len(numbers) - _MAX_LINES)) :]
        return self._listing(routine.module, numbers[:_MAX_LINES], placed, blame)

    def passage(self, first: int, blame: Blame) -> CodeListing:
        """List the lines from `first` to the blamed one, which need not be valid Python."""
        module, last = blame.spot
        numbers = list(range(first, min(last, len(self._lines[module])) + 1))
        return self._listing(module, numbers[-1 - _CONTEXT * 3 :], {}, blame)

    def chain(self, trace: Trace) -> list[Place]:
        """List the calls that led to an error, if there were any. A repeated one is given once."""
        spots = [s for s in dict.fromkeys(trace.stack) if self._code(s).strip()]
        spots = spots[:_MAX_CHAIN]
        places = [
            Place(self._sources[s.module].label(s.line), self._code(s).strip()) for s in spots
        ]
        return places if len(trace.stack) > 1 and len(places) > 1 else []

    def _listing(
        self, module: int, numbers: list[int], values: Mapping[int, list[Seen]], blame: Blame | None
    ) -> CodeListing:
        source = self._sources[module]
        lines = [
            ListedLine(
                source.position(number)[1],
                self._code(Spot(module, number)),
                [text for seen in values.get(number, ()) for text in _in_words(seen)],
                marked=bool(blame and blame.spot == (module, number)),
            )
            for number in numbers
        ]
        return CodeListing(
            source.label(numbers[0] if numbers else 1).rpartition(", line")[0], lines
        )

    def _code(self, spot: Spot) -> str:
        lines = self._lines[spot.module] if 0 <= spot.module < len(self._lines) else []
        code = lines[spot.line - 1] if 0 < spot.line <= len(lines) else ""
        return printable(code.rstrip().expandtabs(4)[:_MAX_CODE])


def _holds(routine: Routine, blame: Blame | None) -> bool:
    return bool(blame and routine.holds(*blame.spot))


def _last_own_line(statement: ast.stmt) -> int:
    """Give the last line of a statement, or of its heading if it has a block."""
    parts = own_expressions(statement) if hasattr(statement, "body") else [statement]
    return max([statement.lineno, *(part.end_lineno or 0 for part in parts)])


def _in_words(seen: Seen) -> Iterable[str]:
    """Give the values of one variable as text, such as `i = 0, 1, 2, ... 9  (10 times)`."""
    match seen.label.split():
        case ["here", name]:
            return [f"when it failed, {name} = {text}" for text in seen.texts[:1]]
        case ["is"]:
            opening = "the test is "
        case ["returns"]:
            opening = "returns "
        case _:
            opening = f"{seen.label} = "
    texts, is_whole = seen.texts, seen.times == len(seen.texts)
    times = "" if is_whole else f"  ({seen.times:,} times)"
    if len(set(texts)) == 1:
        return [opening + texts[0] + (f"  ({seen.times:,} times)" if seen.times > 1 else "")]
    if sum(map(len, texts)) <= _ON_ONE_LINE:
        ordered = texts if is_whole else [*texts[:3], " ".join(["...", *texts[3:]])]
        return [opening + ", ".join(ordered) + times]
    has_last = is_whole or len(texts) > 3
    then = "last" if has_last and seen.times > 2 else "then"
    times = f"  ({seen.times:,} times)" * (seen.times > 2)
    return [
        f"first, {opening}{texts[0]}",
        f"{then}, {opening}{texts[-1 if has_last else 1]}{times}",
    ]
