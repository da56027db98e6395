"""From what a check did to what its student may be told.

Of a hidden check that is only: our own fixed words, a built-in exception's type, and a line of
the student's source. Anything else the guest sent could spell out the hidden input.
"""

import re
import traceback
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any

import pytest

from autograder.checks.expect import Comparison, Mismatch
from autograder.model.judgement import CheckResult, Example, Place, TreeNode, Verdict
from autograder.sandbox.describe import name_kind, observe, printable, show
from autograder.sandbox.host.equality import EqualsEverything
from autograder.sandbox.host.oversight import Call, RemoteError
from autograder.sandbox.launch.link import Stopped
from autograder.sandbox.wire.proxies import is_proxy, label
from autograder.suites.asserted import failed_comparison
from autograder.suites.run import Fault, Run, is_unsendable

_MAX_PRINTED = 1500
_MAX_REASON = 500
_MAX_TREE_NODES = 63
_MAX_STEPS = 8

_ADDRESS = re.compile(r"<student\.(\w+) object at 0x\w+>")  # which differs from run to run
_SHOULD = re.compile(r"The result .*, but should (?:be|have) (.*)\.")
_NOT_RAISED = re.compile(r"DID NOT RAISE \W*(?:class ')?(?:\w+\.)*(\w+)|(\w+) not raised")
_WHERE = re.compile(r"\s*\+\s+where \w+ = (.*)")
_METHOD = re.compile(r"<built-in method \w+ of [^>]*>")
_CAUSES = {
    "EOFError": "It waits for keyboard input, as `input()` does, and nobody is there to type.",
    "RecursionError": "It keeps calling itself and never stops (RecursionError).",
    "SystemExit": "It calls `exit()`, where it should return.",
    "NotImplementedError": "It reaches code that is not written yet (NotImplementedError).",
}


def disclose(
    run: Run, locate: Callable[[tuple[int, int] | None], Place | None], names: dict[int, list[str]]
) -> CheckResult:
    """Turn a run into its result. `names` has each exercise's parameters, by its proxy's id."""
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
    mismatch = error if isinstance(error, Mismatch) else None
    return result(
        reason=printable(_public_reason(run, changed, names) or reason)[:_MAX_REASON],
        example=_example(run, changed if not error else None, names),
        printed=printed + "\n[cut]" * (len(printed) == _MAX_PRINTED),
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
            name = _parameter(key, names.get(id(changed.args[0]), []))
            return f"It changes its argument `{name}`, which belongs to its caller."
        case RemoteError() if error.builtin in _CAUSES or is_unsendable(error):
            return None
        case RemoteError():
            return f"It raised {error.name}" + (f": {error}" if str(error) else ".")
        case Mismatch():
            return str(error)
        case pytest.fail.Exception():
            missing = _NOT_RAISED.match(str(error))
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


def _parameter(key: object, names: list[str]) -> str:
    if isinstance(key, int):
        return printable(names[key][:40]) if 0 <= key < len(names) else f"argument {key + 1}"
    return printable(str(key)[:40])


def _example(run: Run, changed: Call | None, names: dict[int, list[str]]) -> Example | None:
    calls = [call for call in run.calls if call.operation == "call"]
    compared = failed_comparison_of(run)
    if not calls:
        return _compared(Example(run.check.exercise, {}), compared) if compared else None
    call = changed or calls[-1]
    function, *args = call.args
    given: dict[Any, Any] = {**dict(enumerate(args)), **call.kwargs}
    if id(function) in names:
        arguments = {
            _parameter(key, names[id(function)]): show(value) for key, value in given.items()
        }
        example = Example(f"{_callee(function)}({', '.join(arguments)})", arguments)
    else:  # a method: its result depends on the calls before it
        steps = [call for call in run.calls if call.operation in ("call", "special")]
        example = Example("\n".join(map(_written_out, steps[-_MAX_STEPS:])), {})
    if changed:
        key, new = next(iter(changed.changed.items()))
        what = f"{_parameter(key, names.get(id(function), []))} after the call"
        return replace(example, what=what, expected=show(given.get(key)), actual=show(new))
    if compared:
        return _compared(example, compared)
    if run.comparisons and not run.error:
        last = run.comparisons[-1]
        return replace(
            example, what=last.what, expected=show(last.expected), actual=show(last.actual)
        )
    # The None from a method that works by its effect is not what the check found wrong.
    is_by_effect = call is not run.calls[-1] or isinstance(run.error, OSError)
    if not call.returned or (call.value is None and is_by_effect):
        return example
    return replace(example, actual=show(call.value), wanted=_wanted(run))


def failed_comparison_of(run: Run) -> Comparison | None:
    """Give the two values on which a check failed, if it failed on two values."""
    result = run.calls[-1].value if run.calls and run.calls[-1].returned else run
    return failed_comparison(run.error, run.comparisons, result)


def _compared(example: Example, failed: Comparison) -> Example:
    """Add the values of a failed comparison, with enough digits that they do not look alike."""
    digits = 6 if show(failed.expected) != show(failed.actual) else 12
    expected, actual = show(failed.expected, digits), show(failed.actual, digits)
    return replace(example, what=failed.what, expected=expected, actual=actual)


def _wanted(run: Run) -> str:
    """Say in words what a check wants, where it has no one value to compare with."""
    said = str(run.error or "").split("\n")[0][:_MAX_REASON]
    if isinstance(run.error, Mismatch) and (found := _SHOULD.fullmatch(said)):
        return printable(found[1])
    if said.startswith(f"assert {show(run.calls[-1].value)} == "):
        return printable(f"`{said.partition(' == ')[2]}`")
    if found := _NOT_RAISED.match(said):
        return printable(f"the error {found[1] or found[2]}")
    title = run.check.title
    return f"a result that fits this: {title}" if title else "a result without that problem"


def _callee(function: object) -> str:
    return printable(label(function)) if is_proxy(function) else "function"


def _written_out(call: Call) -> str:
    if call.operation == "special":  # an operator, or a call such as `len(...)`
        return f"{call.args[1]}({', '.join(map(show, call.args[2:]))})"
    given = [*map(show, call.args[1:]), *(f"{k}={show(v)}" for k, v in call.kwargs.items())]
    return f"{_callee(call.args[0])}({', '.join(given)})"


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
    if not error and not changed:
        return None
    return [how, observe(changed.changed) if changed else None]


def _pruned(node: TreeNode, room: list[int]) -> TreeNode:
    room[0] -= len(node.children)
    if room[0] < 0 and node.children:
        return replace(node, label=printable(node.label[:60]) + " ...", children=[])
    children = [_pruned(child, room) for child in node.children]
    return replace(node, label=printable(node.label[:60]), children=children)
