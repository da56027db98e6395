"""What an exercise needs at top level runs within that exercise's time."""

from contextlib import closing

import pytest

from autograder.judge import allowances
from autograder.judge.allowances import Allowances
from autograder.judge.guests import Guests, GuestSetup
from autograder.model.assignment import Assignment, Exercise
from autograder.model.work import Work
from autograder.sandbox.launch.forked import ForkServer
from autograder.source.program import CompiledWork
from autograder.suites.run import Fault

ASSIGNMENT = Assignment("net", "", {n: Exercise(n, n, 1) for n in ("fit", "guess")}, seconds=60)
DEFINITIONS = """
def train(): pass
def start():
    global BIAS
    BIAS = train()
def fit(): return W + V + BIAS + model.size
def guess(): return U
model = object()
"""


class Script:
    def __init__(self, *lines):
        program = CompiledWork(Work.of("net", DEFINITIONS + "\n".join(lines)), ASSIGNMENT.exercises)
        self.statements = program.statements[-len(lines) :]
        self.allowances = Allowances(ASSIGNMENT, program)

    def run(self, *seconds):
        """What each statement is allowed, when it would take this long."""
        allowed = []
        for statement, wanted in zip(self.statements, seconds, strict=True):
            allowed.append(self.allowances.seconds_for(statement))
            self.allowances.charge(statement, min(wanted, allowed[-1]))
            if wanted > allowed[-1]:
                self.allowances.note_stopped(statement)
        return allowed


@pytest.mark.parametrize(
    ("line", "seconds"),
    [
        ("W = train()", 60),
        ("for step in range(9): W = train()", 60),
        ("model.learn()", 60),
        ("start()", 60),
        ("READ_BY_A_CHECK = train()", 60),
        ("print(train())", 2),
        ("fit = train()", 2),
        ("while True: pass", 2),
    ],
)
def test_only_an_experiment_is_cut_short(line, seconds):
    assert Script(line).run(0) == [seconds]


def test_each_exercise_has_its_own_time_outside_the_total_and_a_second_guest_is_not_charged():
    script = Script("W = train()", "V = train()", "U = train()")
    assert script.run(25, 30, 55) == [60, 35, 60]
    assert script.run(25, 30, 55) == [30, 35, 60]


def test_an_experiment_that_hangs_takes_nothing_from_what_is_needed():
    script = Script(
        "print(train())", "junk = train()", "W = train()", "W = train(), 1", "U = train()"
    )
    assert script.run(999, 999, 999, 3, 3) == [2, 0.3, 60, 60, 60]


def test_time_beyond_the_exercises_counts_towards_the_total():
    with pytest.raises(Fault, match="over 60 seconds"):
        Script(*["W = train()"] * 70).run(*[1.9] * 70)


def test_a_slow_statement_that_an_exercise_needs_is_run_to_its_end(monkeypatch):
    monkeypatch.setattr(allowances, "STATEMENT_SECONDS", 0.05)
    source = """
import time
def train():
    end = time.process_time() + 0.3
    while time.process_time() < end: pass
    return 7
print(train())
W = train()
def fit(): return W
"""
    setup = GuestSetup(ASSIGNMENT, lambda: server.start())
    program = CompiledWork(Work.of("net", source), ASSIGNMENT.exercises)
    with (
        closing(ForkServer(confined=True)) as server,
        closing(Guests(setup, program)) as guests,
    ):
        loaded = guests.get()
        assert (loaded.functions["fit"](), [s.line for s in loaded.mishaps.failed]) == (7, [7])
