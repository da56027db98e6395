"""A standing as Gradescope's `results.json`: public checks at once, hidden ones on publishing."""

from dataclasses import replace
from typing import Any

from autograder.desk import text
from autograder.grading import scoring
from autograder.results import ExerciseResult, Verdict
from autograder.standing import Standing, Status


def results(standing: Standing) -> dict[str, Any]:
    if standing.status is not Status.GRADED or not standing.judgement:
        # With no score, since Gradescope would record any as the grade.
        says = f"HELD, so this is not a grade. {standing.reason}"
        return _page(says, [_test("HELD", False, says, "visible")])
    tests = [_public(result) for result in standing.judgement.exercises]
    tests += [_hidden(result) for result in standing.judgement.exercises]
    notes = [text.NOT_THE_GRADE, *standing.repairs, *standing.judgement.repairs, *standing.ignored]
    notes += [standing.lateness.says] if standing.lateness else []
    return _page("\n".join(notes), tests) | {"score": standing.score}


def _page(output: str, tests: list[dict[str, Any]]) -> dict[str, Any]:
    shown = {"output": output, "output_format": "text", "visibility": "visible"}
    return shown | {"stdout_visibility": "hidden", "tests": tests}


def _test(name: str, passed: bool, output: str, visibility: str) -> dict[str, Any]:
    shown = {"output": output, "output_format": "text", "visibility": visibility}
    return {"name": name, "status": "passed" if passed else "failed", **shown}


def _public(result: ExerciseResult) -> dict[str, Any]:
    """Tells nothing of how the hidden checks went."""
    checks = [check for check in result.checks if check.public]
    written = result.verdict is not Verdict.NOT_ATTEMPTED
    verdict = scoring.verdict(checks) if written else result.verdict
    if verdict is Verdict.PASSED:
        output = "\n".join(dict.fromkeys(check.title for check in checks))
    else:
        output = text.explain(replace(result, verdict=verdict, checks=checks, shared_cause=""))
    test = _test(f"{result.name}: public checks", verdict is Verdict.PASSED, output, "visible")
    return test | {"score": 0, "max_score": 0}


def _hidden(result: ExerciseResult) -> dict[str, Any]:
    checks = [check for check in result.checks if not check.public]
    lines = [f"{'ok    ' if c.ok else 'FAILED'} {c.title} {c.reason}".strip() for c in checks]
    lines = [*dict.fromkeys(lines), result.shared_cause]
    lines += [f"Graded with a working `{name}` in place of yours." for name in result.relied_on]
    output = "\n".join(filter(None, lines)) or "Not written."
    test = _test(result.name, result.verdict is Verdict.PASSED, output, "after_published")
    return test | {"score": result.score, "max_score": result.max_score}
