"""Each check in `sources/checks.py` gets the verdict that plain pytest gives it."""

from pathlib import Path

import pytest

from tests.sandbox.boundary import oracle

SOURCES = {path.stem: path.read_text() for path in Path(__file__).with_name("sources").glob("*.py")}
FILES = {"given.py": SOURCES["given"], "train.csv": "1\n", "test.csv": "2\n"}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    manifest = f"seconds = 30\n{oracle.ONE_EXERCISE}"
    root = tmp_path_factory.mktemp("course")
    course = oracle.write_course(
        root, SOURCES["right"], SOURCES["checks"], manifest=manifest, files=FILES
    )
    with oracle.grading(course) as judge:
        yield course, judge


@pytest.mark.parametrize("is_right", [True, False], ids=["right", "wrong"])
def test_verdicts_equal_plain_pytests(shop, tmp_path, is_right):
    course, judge = shop
    source = SOURCES["right"] + ("" if is_right else SOURCES["wrong"])
    plain = oracle.plain_verdicts(course, source, tmp_path / "plain")
    assert [name for name, passed in plain.items() if passed != is_right] == []
    judgement = judge(source)
    assert oracle.confined_verdicts(judgement, plain) == plain
    assert judgement.doubts == []
