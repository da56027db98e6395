"""Nothing of a hidden check reaches its student, and a guest can cost only a verdict."""

import random
import struct
import unittest

import numpy as np
import pytest

from autograder.sandbox.wire import writer
from autograder.sandbox.wire.forms import Parts
from autograder.sandbox.wire.handles import Handles
from autograder.sandbox.wire.sharing import SharedValues
from autograder.suites.run import Fault

SECRET = "7654321"
VARIANCE = "import numpy as np\ndef variance(x):\n    return np.var(x)\n"


@pytest.mark.parametrize(
    "leak",
    [
        "print(int(x[0]))",
        "raise ValueError(int(x[0]))",
        "raise type(f'E{int(x[0])}', (Exception,), {})()",
        "return int(x[0])",
        "return type(f'T{int(x[0])}', (), {})()",
        "return np.zeros((int(x[0]) % 10**4, 0))",
        "exec(compile('1/0', str(int(x[0])), 'exec'))",
        "exec(compile('\\n' * (int(x[0]) % 10**4) + '1/0', 'stats.py', 'exec'))",
        "SEEN.append(int(x[0])); print(SEEN)",
        "open('kept', 'a').write(str(int(x[0]))); print(open('kept').read())",
    ],
)
def test_a_hidden_input_is_not_echoed(judge, leak):
    source = f"{VARIANCE}SEEN = []\ndef mean(x):\n    {leak}\ndef variance(x):\n    {leak}\n"
    judgement = judge("stats", source)
    assert (judgement.fault, judgement.score) == (None, 0)
    assert SECRET[-4:] not in repr(judgement)
    assert "secret" not in repr(judgement)  # the hidden checks' names


def test_a_stand_in_gives_results_and_nothing_of_its_code(judge):
    source = """
import gc, inspect, sys
def variance(x):
    stand_in = mean
    host = inspect.getclosurevars(inspect.getclosurevars(stand_in).nonlocals["reference"])
    peer, handle = host.nonlocals["self"]._channel, host.nonlocals["callback"]
    print(stand_in(x))
    for name in ("__globals__", "__code__", "__closure__", "gi_frame"):
        try:
            print("GOT", peer.request("getattr", (handle, name), {}))
        except AttributeError:
            print("refused")
"""
    printed = judge("stats", source).exercises[1].checks[0].printed
    assert printed.split() == ["3.0", *["refused"] * 4]


def sends(data):
    return f"""{VARIANCE}
def mean(x):
    import gc, os
    guest = next(o for o in gc.get_objects() if type(o).__name__ == "_GuestPeer")
    os.write(guest._outgoing, {data!r})
"""


def framed(message):
    body = bytes(writer.encode([*message], Handles(None, is_guest=True), SharedValues()))
    return struct.pack("<I", len(body)) + body


# Each of these would end a check, or the whole run, if it arrived as itself.
ENDINGS = [unittest.SkipTest(), pytest.skip.Exception(), pytest.exit.Exception(), Fault(SECRET)]


def forgeries():
    chance = random.Random(0)
    pieces = [
        None,
        1,
        -5,
        "x",
        "call",
        np.zeros(2),
        (),
        [],
        {},
        {9: 1},
        {"a": 1},
    ]
    pieces += [("KeyError",), ("no such",), ((1, 1),), (0, 10**9), len]

    def any_of(*likely):
        return chance.choice(likely) if chance.random() < 0.7 else chance.choice(pieces)

    yield b"\xff\xff\xff\xff"
    for _ in range(8):
        body = chance.randbytes(chance.randrange(40))
        yield struct.pack("<I", len(body)) + body
    for _ in range(50):
        notes = (Parts([Parts([any_of(UserWarning), any_of("w")])]), Parts([any_of(None)]))
        remarks = any_of(None, Parts([any_of(""), any_of(""), *notes]))
        error = any_of(KeyError(1), MemoryError(), KeyboardInterrupt(), SystemExit(), *ENDINGS)
        reply = (any_of(True, False), remarks, error, any_of("m"), any_of(0), any_of(None, 1))
        operation = any_of("call", "special", "getattr", "setattr", "deepcopy", "definition")
        request = (operation, remarks, any_of(None), any_of(len), any_of("__eq__"))
        yield framed(chance.choice([reply, reply, request]))


def test_any_bytes_from_the_guest_cost_only_a_verdict(judge):
    for data in forgeries():
        judgement = judge("stats", sends(data))
        assert judgement.fault is None, data
        assert [result.score for result in judgement.exercises] == [0, 6], data
