"""Results in words, for a terminal. Plain ASCII marks, which every console can show."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace

from autograder.model.judgement import (
    CheckResult,
    ExerciseResult,
    Judgement,
    TreeNode,
    Verdict,
    Walkthrough,
)

NOT_THE_GRADE = "These public checks are not your grade: hidden checks decide that."
_WIDTH = 88
_MAX_PRINTED_LINES = 15
_HARMFUL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")  # codes that would take over a terminal
_MARKS = {Verdict.PASSED: "[ok]", Verdict.NOT_ATTEMPTED: "[  ]"}
_STATES = {
    Verdict.PASSED: "passes",
    Verdict.NOT_ATTEMPTED: "not written yet",
    Verdict.WRONG: "wrong",
    Verdict.ERROR: "stops with an error",
    Verdict.TIMEOUT: "runs out of time",
    Verdict.MEMORY: "runs out of memory",
}


def progress(judgement: Judgement) -> str:
    """Give one line for each exercise, and a bar that shows how many pass."""
    width = max((len(result.name) for result in judgement.exercises), default=0)
    lines = []
    for result in judgement.exercises:
        mark, state = _MARKS.get(result.verdict, "[!!]"), _STATES[result.verdict]
        if result.where and result.verdict is Verdict.NOT_ATTEMPTED:
            mark, state = "[!!]", "written under another name"
        if result.caused_by:
            mark, state = "[..]", f"waits for {result.caused_by[0]}"
        lines.append(f"{mark} {result.name:{width}}  {state}")
    if (total := len(judgement.exercises)) > 1:
        done = sum(result.verdict is Verdict.PASSED for result in judgement.exercises)
        lines += ["", f"[{'#' * done}{'-' * (total - done)}] {done} of {total} exercises pass"]
    return "\n".join(lines)


def notes(judgement: Judgement) -> str:
    """Give what was repaired, and what would hold the grade."""
    held = [f"Your grade would be held for staff. {doubt.reason}" for doubt in judgement.doubts]
    return noted(*judgement.repairs, *held)


def noted(*sentences: str) -> str:
    """Set out each sentence that is not empty as a note."""
    return "\n".join(_wrapped("Note: ", sentence) for sentence in sentences if sentence)


def explain(result: ExerciseResult) -> str:
    """Explain why an exercise fails, with its diagnosis and its smallest failing check."""
    heading = f"{result.name}: {result.title}" if result.title != result.name else result.name
    lines = [heading, "-" * len(heading)]
    if result.verdict is Verdict.NOT_ATTEMPTED and not result.where:
        lines.append(f"`{result.name}` is not written yet. The handout says what it should do.")
    if result.shared_cause:
        lines += [_wrapped("", result.shared_cause), ""]
    for diagnosis in (result.diagnosis, *result.diagnosis.others) if result.diagnosis else ():
        lines += [_wrapped("", diagnosis.says), _wrapped("", diagnosis.nudge), ""]
    if walkthrough := result.walkthrough:
        lines += _walkthrough_lines(walkthrough)
    elif check := result.first_failure:
        lines.append(explain_check(check))
    if where := result.where:
        lines += [""] * bool(result.first_failure)
        lines.append(_wrapped("", f"Look at {where.label}. {where.says}"))
    return _HARMFUL.sub("?", "\n".join(lines))


def _walkthrough_lines(walkthrough: Walkthrough) -> Iterator[str]:
    check = walkthrough.check
    yield explain_check(replace(check, place=None) if walkthrough.listings else check)
    if walkthrough.shrunk:
        yield _block("", walkthrough.shrunk)
    if walkthrough.chain:
        yield _block("Through:", "\n".join(f"{p.label}: {p.code}" for p in walkthrough.chain))
    for listing in walkthrough.listings:
        yield f"\n{listing.label}"
        for line in listing.lines:
            yield f"{'>>' if line.marked else '  '}{line.number:4}  {line.code}"
            margin = " " * (8 + len(line.code) - len(line.code.lstrip()))
            yield from (f"{margin}  | {text}" for text in line.values)


def explain_check(check: CheckResult) -> str:
    """Set out one failing check: the problem, its place and the example."""
    return _HARMFUL.sub("?", "\n".join(_check_lines(check)))


def _check_lines(check: CheckResult) -> Iterator[str]:
    yield _wrapped("Checked:  ", check.title)
    yield _wrapped("Problem:  ", check.reason)
    if check.place:
        yield _block("At:", f"{check.place.label}\n{check.place.code}")
    if example := check.example:
        given = (f"{name} = " + _hanging(v, len(name) + 3) for name, v in example.arguments.items())
        yield _block(f"{example.heading}:", "\n".join([example.call, *given]))
        if example.what:
            yield _block("Compared:", example.what)
        if example.expected is not None:
            yield _block("Expected:", example.expected)
        elif example.actual is not None:
            yield _wrapped("Expected: ", example.wanted or check.title)
        if example.actual is not None:
            yield _block("Got:", example.actual)
    if check.tree:
        yield _block("Tree:", "\n".join(_tree_lines(check.tree, 0)))
    if check.printed:
        printed = check.printed.rstrip().split("\n")
        printed[_MAX_PRINTED_LINES:] = ["[cut]"] * (len(printed) > _MAX_PRINTED_LINES)
        yield _block("Printed:", "\n".join(printed))


def _tree_lines(node: TreeNode, depth: int) -> Iterator[str]:
    edge = f"{node.edge}: " if node.edge else ""
    yield "    " * depth + edge + node.label + "   <-- first wrong node" * node.marked
    for child in node.children:
        yield from _tree_lines(child, depth + 1)


def _wrapped(label: str, text: str) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent=label, subsequent_indent=" " * len(label))


def _block(label: str, text: str) -> str:
    return f"{label:10}{_hanging(text, 10)}"


def _hanging(text: str, indent: int) -> str:
    return text.replace("\n", "\n" + " " * indent)
