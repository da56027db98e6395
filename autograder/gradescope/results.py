"""A grade as Gradescope's `results.json`: public checks at once, hidden ones on publishing."""

from dataclasses import replace
from typing import Any

from autograder.judge import scoring
from autograder.model.grade import Grade, Status
from autograder.model.judgement import ExerciseResult, Verdict
from autograder.student import text


def results(grade: Grade) -> dict[str, Any]:
    """Give the contents of `results.json`. Its format needs a score, so held work has 0."""
    held = f"HELD: this 0 is not your grade. {grade.reason}"
    if not grade.judgement:
        return _page(held, [_test("HELD", False, held, "visible")], score=0)
    exercises = grade.assignment.exercises
    # An imported exercise may have hidden tests alone, and must then show nothing yet.
    wholly_hidden = {
        n for n, e in exercises.items() if e.tests and not any(t.public for t in e.tests)
    }
    tests = [_public(r) for r in grade.judgement.exercises if r.name not in wholly_hidden]
    if grade.status is Status.GRADED:
        tests += [_hidden(result) for result in grade.judgement.exercises]
    else:
        # A doubt can come from a hidden check, so it must not show before the hidden checks do.
        tests.append(_test("HELD", False, held, "after_published"))
    notes = [text.NOT_THE_GRADE, *grade.repairs, *grade.judgement.repairs, *grade.ignored]
    notes += [grade.lateness.says] if grade.lateness else []
    return _page("\n".join(notes), tests, score=grade.score or 0)


def _page(output: str, tests: list[dict[str, Any]], score: float) -> dict[str, Any]:
    shown = {"output": output, "output_format": "text", "visibility": "visible"}
    return shown | {"stdout_visibility": "hidden", "tests": tests, "score": score}


def _test(name: str, passed: bool, output: str, visibility: str) -> dict[str, Any]:
    shown = {"output": output, "output_format": "text", "visibility": visibility}
    points = {"score": 0, "max_score": 0}  # only the hidden checks carry points
    return {"name": name, "status": "passed" if passed else "failed", **shown, **points}


def _public(result: ExerciseResult) -> dict[str, Any]:
    """Describe an exercise's public checks, and tell nothing of how the hidden ones went."""
    checks = [check for check in result.checks if check.public]
    written = result.verdict is not Verdict.NOT_ATTEMPTED
    verdict = scoring.verdict(checks) if written else result.verdict
    if verdict is Verdict.PASSED:
        output = "\n".join(dict.fromkeys(check.title for check in checks))
    else:
        output = text.explain(replace(result, verdict=verdict, checks=checks, shared_cause=""))
    return _test(f"{result.name}: public checks", verdict is Verdict.PASSED, output, "visible")


def _hidden(result: ExerciseResult) -> dict[str, Any]:
    checks = [check for check in result.checks if not check.public] or result.checks
    lines = [f"{'ok    ' if c.ok else 'FAILED'} {c.title} {c.reason}".strip() for c in checks]
    lines = [*dict.fromkeys(lines), result.shared_cause]
    lines += [f"Graded with a working `{name}` in place of yours." for name in result.relied_on]
    output = "\n".join(filter(None, lines)) or "Not written."
    test = _test(result.name, result.verdict is Verdict.PASSED, output, "after_published")
    return test | {"score": result.score, "max_score": result.max_score}
