"""How often feedback gives a true name to one slip, to two at once, and to one written inline.

python -m benchmarks.naming [--second] [--misses] [NAME ...]

`slips/NAME.toml` has long-hand right answers, and model-labelled slips to make in them. A slip's
label lists each id that is true of it. It is empty if the catalogue does not have the slip.
`slips/second/` has a second set, which was written after naming had been tuned on the first.
"""

import argparse
import itertools
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.course.directory import Course
from autograder.model.judgement import Verdict
from autograder.model.work import Work
from autograder.source.catalogue import read_catalogue
from autograder.workers.job import Job, WorkerSetup
from autograder.workers.worker import Worker

ROOT = Path(__file__).parents[1]
SLIPS = ROOT / "benchmarks" / "slips"


@dataclass(frozen=True)
class Case:
    """One wrong answer, and the ids that are true of each of its slips."""

    kind: str
    exercise: str
    code: str
    labels: list[set[str]]


def slipped(code, slips):
    """Make the slips in `code`, or give None if one leaves no room for the other."""
    for order in itertools.permutations(slips):
        text = code
        for _, old, new in order:
            text = text.replace(old, new) if text and old in text else None
        if text and (len(slips) == 1 or text not in (slipped(code, [slip]) for slip in slips)):
            return text
    return None


def cases(course, name, folder=SLIPS) -> Iterator[Case]:
    """Give every slip of every answer alone, and then with each other slip."""
    entries = read_catalogue(course.files(name).mistakes, course.assignment(name)).entries
    table = tomllib.loads((folder / f"{name}.toml").read_text())
    for answer in table["answers"]:
        own = {entry.id for entry in entries if entry.exercise == answer["exercise"]}
        for count in (1, 2):
            for slips in itertools.combinations(answer["slips"], count):
                labels = [set(slip[0].split()) for slip in slips]
                kinds = ("own" if ids & own else "inline" if ids else "unknown" for ids in labels)
                if code := slipped(answer["code"], slips):
                    yield Case(" + ".join(sorted(kinds)), answer["exercise"], code, labels)


def results(course, name, folder=SLIPS):
    """Grade each case, with the reference for the other exercises."""
    reference = "import math\n" + course.files(name).reference.read_text(encoding="utf-8")
    setup = replace(WorkerSetup.of(course, name, confined=True), own_code=True)  # marks no line
    with Worker(setup) as worker:
        for case in cases(course, name, folder):
            job = Job(Work.of(name, f"{reference}\n{case.code}"), only=(case.exercise,))
            (result,) = worker.judge(job).exercises
            if result.verdict is not Verdict.PASSED:  # two slips may cancel
                yield case, result


def outcome(case, named):
    """Say how true the ids that feedback gave are."""
    if set(named) - set().union(*case.labels):
        return "false"
    if not named:
        return "unnamed"
    return "all named" if all(ids & set(named) for ids in case.labels) else "one named"


def print_table(counts):
    """Print the outcomes of each kind of case."""
    columns = ("all named", "one named", "unnamed", "false")
    print(f"{'slips':20}{'cases':>7}", *(f"{column:>10}" for column in columns), "  a true name")
    for kind, found in sorted(counts.items()):
        true = (found["all named"] + found["one named"]) / found.total()
        cells = (f"{found[column]:10}" for column in columns)
        print(f"{kind:20}{found.total():7}", *cells, f"{true:13.0%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--second", action="store_true", help="use the second set")
    parser.add_argument("--misses", action="store_true", help="list what got no true name")
    options, course = parser.parse_args(), Course.open(ROOT)
    counts = defaultdict(Counter)
    for name in options.names or course.assignment_names():
        for case, result in results(course, name, SLIPS / "second" if options.second else SLIPS):
            found = outcome(case, result.mistakes)
            counts[case.kind][found] += 1
            if options.misses and (found == "false" or (found == "unnamed" and all(case.labels))):
                print(found, case.exercise, case.labels, result.mistakes)
    print_table(counts)


if __name__ == "__main__":
    main()
