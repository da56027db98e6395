"""Runs statements in a confined guest and prints each outcome. A script, to run as any user."""

import json
import os
import sys
from contextlib import closing

from autograder.judge.guests import Guests, GuestSetup
from autograder.model.assignment import Assignment, Exercise
from autograder.model.work import Work
from autograder.sandbox.launch.forked import ForkServer
from autograder.sandbox.launch.link import Budget
from autograder.source.program import CompiledWork

SOURCE = """
def attempt(statement):
    try:
        exec(statement, {})
    except OSError:
        return "OSError"
    except Exception as error:
        return repr(error)
    return "done"
"""

request = json.load(sys.stdin)
assignment = Assignment("probe", "", {"attempt": Exercise("attempt", "", 1)})
program = CompiledWork(Work.of("probe", SOURCE), assignment.exercises)
with closing(ForkServer(confined=request["confined"], secrets=request["secrets"])) as server:
    classmate = Guests(GuestSetup(assignment, server.start), program).get()
    classmate.functions["attempt"]("open('notes.txt', 'w').write('mine')")
    guest = Guests(GuestSetup(assignment, server.start), program).get()
    guest.host.meter.budget = Budget(60)
    attempt = guest.functions["attempt"]
    outcomes = {name: attempt(code) for name, code in request["statements"].items()}
print(json.dumps({"uid": os.getuid(), **outcomes}))
