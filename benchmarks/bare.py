"""The checks with no grader round them: plain calls, in the student's own process.

As a script it is the floor of the comparison. nbgrader and Otter call `passes` from their tests.
"""

import hashlib
import json
import sys
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
NAME = "logistic_regression"


def load(path: Path) -> ModuleType:
    """Run a file as a new module."""
    module = ModuleType(path.stem)
    exec(compile(path.read_text(), path, "exec"), vars(module))
    return module


def generator(name: str) -> np.random.Generator:
    """Give a random generator that is seeded by a check's name."""
    return np.random.default_rng(int.from_bytes(hashlib.sha256(name.encode()).digest()[:16]))


def _mark(name: str) -> Callable[..., Any]:
    return lambda *args: lambda test: setattr(test, name, args) or test  # type: ignore[func-returns-value]


@cache
def checks() -> dict[str, list[tuple[Any, dict[str, Any]]]]:
    """Give each exercise's checks, as pairs of a test function and its arguments."""
    # These stand for pytest's marks, so that the other graders do not pay for importing it.
    marks = SimpleNamespace(exercise=_mark("exercise"), parametrize=_mark("cases"))
    sys.modules["pytest"] = SimpleNamespace(mark=marks)  # type: ignore[assignment]
    sys.modules[NAME] = load(ROOT / "solutions" / NAME / f"{NAME}.py")
    sys.path.append(str(ROOT))
    found: dict[str, list[tuple[Any, dict[str, Any]]]] = {}
    for suite in (f"assignments/{NAME}/test_public.py", f"solutions/{NAME}/test_hidden.py"):
        for test in vars(load(ROOT / suite)).values():
            if callable(test) and hasattr(test, "exercise"):
                names, cases = getattr(test, "cases", ((), [()]))
                for case in cases:
                    given = (
                        {names: case}
                        if isinstance(names, str)
                        else dict(zip(names, case, strict=True))
                    )
                    found.setdefault(test.exercise[0], []).append((test, given))
    return found


def passes(exercise: str, namespace: dict[str, Any]) -> bool:
    """Say whether the functions in `namespace` pass all of an exercise's checks."""
    student, passed = SimpleNamespace(**namespace), True
    with warnings.catch_warnings(action="ignore"):
        for test, given in checks()[exercise]:
            wants = test.__code__.co_varnames[: test.__code__.co_argcount]
            rng = {"rng": generator(test.__name__)} if "rng" in wants else {}
            try:
                test(student=student, **given, **rng)
            except Exception:
                passed = False
    return passed


if __name__ == "__main__":
    points, scores = json.loads(sys.argv[2]), {}
    for file in sorted(Path(sys.argv[1]).glob(f"*/{NAME}.py")):
        functions = vars(load(file))
        scores[file.parent.name] = sum(p for name, p in points.items() if passes(name, functions))
    print(json.dumps(scores))
