"""Sets out what a public check called and compared, as an example for the student."""

import re
from dataclasses import replace
from typing import Any

from autograder.checks.expect import Comparison, Mismatch
from autograder.model.judgement import Example
from autograder.sandbox.describe import printable, show
from autograder.sandbox.host.oversight import Call
from autograder.sandbox.wire.proxies import is_proxy, label
from autograder.suites.run import Run

_MAX_WANTED = 500
_MAX_STEPS = 8
_DIGITS = (6, 12, 17)
_SHOULD = re.compile(r"The result .*, but should (?:be|have) (.*)\.")
NOT_RAISED = re.compile(r"DID NOT RAISE \W*(?:class ')?(?:\w+\.)*(\w+)|(\w+) not raised")


def parameter_name(key: object, names: list[str]) -> str:
    """Name an argument, by its position or its keyword."""
    if isinstance(key, int):
        return printable(names[key][:40]) if 0 <= key < len(names) else f"argument {key + 1}"
    return printable(str(key)[:40])


def example_of(run: Run, changed: Call | None, names: dict[int, list[str]]) -> Example | None:
    """Give a public check's last call, or the one that changed an argument, with its result."""
    # Any call after the culprit only built the expected value.
    ends = (at + 1 for at, call in enumerate(run.calls) if call is run.culprit)
    made = run.calls[: next(ends, None)]
    calls = [call for call in made if call.operation == "call"]
    compared = run.failed_on
    if not calls:
        return _compared(Example(run.check.exercise, {}), compared) if compared else None
    call = changed or calls[-1]
    function, *args = call.args
    given: dict[Any, Any] = {**dict(enumerate(args)), **call.kwargs}
    if id(function) in names:
        arguments = {
            parameter_name(key, names[id(function)]): show(value) for key, value in given.items()
        }
        example = Example(f"{_callee(function)}({', '.join(arguments)})", arguments)
    else:  # a method: its result depends on the calls before it
        steps = [call for call in made if call.operation in ("call", "special")]
        example = Example("\n".join(map(_written_out, steps[-_MAX_STEPS:])), {})
    if changed:
        key, new = next(iter(changed.changed.items()))
        what = f"{parameter_name(key, names.get(id(function), []))} after the call"
        return replace(example, what=what, expected=show(given.get(key)), actual=show(new))
    if compared:
        return _compared(example, compared)
    if run.comparisons and not run.error:
        last = run.comparisons[-1]
        return replace(
            example, what=last.what, expected=show(last.expected), actual=show(last.actual)
        )
    if call is run.calls[-1] and call.altered and call.value is None:
        return replace(example, what="the argument after the call", actual=show(call.altered[0]))
    # The None from a method that works by its effect is not what the check found wrong.
    is_by_effect = call is not run.calls[-1] or isinstance(run.error, OSError)
    if not call.returned or (call.value is None and is_by_effect):
        return example
    return replace(example, actual=show(call.value), wanted=_wanted(run))


def _compared(example: Example, failed: Comparison) -> Example:
    """Add the values of a failed comparison, with enough digits that they do not look alike."""
    differing = (n for n in _DIGITS if _bare(failed.expected, n) != _bare(failed.actual, n))
    digits = next(differing, _DIGITS[1])
    expected, actual = show(failed.expected, digits), show(failed.actual, digits)
    return replace(example, what=failed.what, expected=expected, actual=actual)


def _bare(value: Any, digits: int) -> str:
    """Show a value, though a Decimal by its digits alone, as a float beside it is."""
    return str(value) if type(value).__name__ == "Decimal" else show(value, digits)


def _wanted(run: Run) -> str:
    """Say in words what a check wants, where it has no one value to compare with."""
    said = str(run.error or "").split("\n")[0][:_MAX_WANTED]
    if isinstance(run.error, Mismatch) and (found := _SHOULD.fullmatch(said)):
        return printable(found[1])
    if said.startswith(f"assert {show(run.calls[-1].value)} == "):
        return printable(f"`{said.partition(' == ')[2]}`")
    if found := NOT_RAISED.match(said):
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
