"""From what a check did to what its student may be told.

Of a hidden check that is only: our own fixed words, a built-in exception's type, and a line of
the student's source. Anything else the guest sent could spell out the hidden input.
"""

import re
import traceback
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any

import pytest

from autograder.checks.expect import Mismatch
from autograder.model.judgement import MAX_PASSING_EXAMPLES, CheckResult, Place, TreeNode, Verdict
from autograder.sandbox.describe import name_kind, observe, printable
from autograder.sandbox.host.equality import EqualsEverything
from autograder.sandbox.host.oversight import Call, RemoteError
from autograder.sandbox.launch.link import Stopped
from autograder.suites.examples import NOT_RAISED, example_of, parameter_name
from autograder.suites.run import Fault, Run, is_unsendable

_MAX_PRINTED = 1500
_MAX_REASON = 500
_MAX_TREE_NODES = 63

_ADDRESS = re.compile(r"<student\.(\w+) object at 0x\w+>")  # which differs from run to run
_WHERE = re.compile(r"\s*\+\s+where \w+ = (.*)")
_METHOD = re.compile(r"<built-in method \w+ of [^>]*>")
_CAUSES = {
    "EOFError": "It waits for keyboard input, as `input()` does, and nobody is there to type.",
    "RecursionError": "It keeps calling itself and never stops (RecursionError).",
    "SystemExit": "It calls `exit()`, where it should return.",
    "NotImplementedError": "It reaches code that is not written yet (NotImplementedError).",
}


def disclose(
    run: Run,
    locate: Callable[[tuple[int, int] | None], Place | None],
    names: dict[int, list[str]],
    earlier: Sequence[CheckResult] = (),
) -> CheckResult:
    """Turn a run into its result. `names` has each exercise's parameters, by its proxy's id.

    A pass gets no example if the exercise's `earlier` results have all that a page would show.
    """
    if run.refusal:
        raise Fault(cannot_cross(run, run.refusal))
    check, error = run.check, run.error
    verdict, reason = _verdict(run)
    changed = next((call for call in run.calls if call.changed), None)
    if changed and not error:
        reason = "It changes an argument, which belongs to its caller."
    place = locate(error.where) if isinstance(error, RemoteError | Stopped) else None
    result = partial(
        CheckResult,
        check.title,
        check.public,
        verdict,
        place=place,
        part=check.part,
        changed_arguments=bool(changed),
    )
    if not check.public:
        return result(reason=reason)
    printed = printable(run.printed[:_MAX_PRINTED])
    printed += "\n[cut]" * (len(printed) == _MAX_PRINTED)
    mismatch = error if isinstance(error, Mismatch) else None
    shown = {each.title for each in earlier if each.ok and each.example}
    if not (error or changed) and (check.title in shown or len(shown) >= MAX_PASSING_EXAMPLES):
        return result(reason=reason, printed=printed)
    return result(
        reason=printable(_public_reason(run, changed, names) or reason)[:_MAX_REASON],
        example=example_of(run, changed if not error else None, names),
        printed=printed,
        curves=mismatch.curves if mismatch else None,
        tree=_pruned(mismatch.tree, [_MAX_TREE_NODES]) if mismatch and mismatch.tree else None,
        observed=_behaviour(run, changed),
    )


def cannot_cross(run: Run, what: str) -> str:
    """Tell staff why a check has no verdict. `what` ends the sentence "The check ..."."""
    return f"{run.check.label} cannot be judged across the sandbox: the check {what}."


def _verdict(run: Run) -> tuple[Verdict, str]:
    match error := run.error:
        case None:
            return Verdict.PASSED, ""
        case Stopped():
            return error.verdict, error.reason
        case RemoteError() if is_unsendable(error):
            return Verdict.WRONG, "The result is too large, or too deeply nested."
        case RemoteError():
            return Verdict.ERROR, _CAUSES.get(error.builtin, f"It raised {error.builtin}.")
        case Mismatch():
            return Verdict.WRONG, error.kind
        case EqualsEverything():
            return Verdict.WRONG, str(error)
        case AssertionError() | pytest.fail.Exception():
            return Verdict.WRONG, "The result is not right."
        case _ if _comes_of_bad_result(run):
            return Verdict.WRONG, "The result is not of the kind that the handout asks for."
    trace = "".join(traceback.format_exception(error, limit=-3))
    raise Fault(f"{run.check.label} broke:\n{trace}")


def _comes_of_bad_result(run: Run) -> bool:
    """The reference passes the check, so its error is the result's doing, or else the machine's."""
    match error := run.error:
        case OSError(filename=str() | PurePath() as file):
            is_the_results = (run.folder / file).is_relative_to(run.folder)
        case OSError():
            is_the_results = (
                error.errno is None
            )  # such as a file that is not the image it should be
        case ImportError() | MemoryError():
            is_the_results = False
        case _:
            is_the_results = isinstance(error, Exception) and type(error) is not NameError
    return is_the_results and run.reached_student


def _public_reason(run: Run, changed: Call | None, names: dict[int, list[str]]) -> str | None:
    match error := run.error:
        case None if changed:
            key = next(iter(changed.changed))
            name = parameter_name(key, names.get(id(changed.args[0]), []))
            return f"It changes its argument `{name}`, which belongs to its caller."
        case RemoteError() if error.builtin in _CAUSES or is_unsendable(error):
            return None
        case RemoteError():
            return f"It raised {error.name}" + (f": {error}" if str(error) else ".")
        case Mismatch():
            return str(error)
        case pytest.fail.Exception():
            missing = NOT_RAISED.match(str(error))
            return (
                f"It should raise {missing[1] or missing[2]}, but it does not."
                if missing
                else str(error)
            )
        case AssertionError():
            first, _, rest = _ADDRESS.sub(r"<\1>", str(error).strip()).partition("\n")
            if first in ("assert False", "assert not True") and (found := _WHERE.match(rest)):
                first = first.removesuffix("False").removesuffix("True") + _called(found[1], rest)
            return re.sub(r"^assert (.*)", r"This should hold, but does not: `\1`", first)
        case FileNotFoundError(filename=str() | PurePath() as file):
            return f"The check looks for the file {PurePath(file).name}, which is not there."
        case _ if _comes_of_bad_result(run) and run.calls:
            return f"The check cannot use the result, which is {name_kind(run.calls[-1].value)}."
    return None


def _called(call: str, explanation: str) -> str:
    """Write out a call from pytest's account of it, which gives a method only by its address."""
    method = _METHOD.match(call)
    named = re.search(rf"where {re.escape(method[0])} = (.*)", explanation) if method else None
    return named[1] + call[method.end() :] if method and named else _METHOD.sub("...", call)


def _behaviour(run: Run, changed: Call | None) -> Any:
    """How a check failed, in terms that two spellings of one mistake share. None if it passed."""
    how: Any
    match error := run.error:
        case None:
            how = "returned"
        case Stopped():
            return ["raised", error.verdict.value]
        case RemoteError():
            return ["raised", error.builtin]
        case Mismatch():
            how = [str(len(run.comparisons)), observe(error.behaviour)]
        case _:
            how = [type(error).__name__, *(observe([c.value, c.stdout]) for c in run.calls[-1:])]
            how += [observe(call.altered) for call in run.calls[-1:] if call.altered]
    if not error and not changed:
        return None
    return [how, observe(changed.changed) if changed else None]


def _pruned(node: TreeNode, room: list[int]) -> TreeNode:
    room[0] -= len(node.children)
    if room[0] < 0 and node.children:
        return replace(node, label=printable(node.label[:60]) + " ...", children=[])
    children = [_pruned(child, room) for child in node.children]
    return replace(node, label=printable(node.label[:60]), children=children)
