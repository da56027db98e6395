"""Two markers mark the demo class in Chromium, by keyboard, with the server killed part-way."""

import csv

import pytest
from playwright.sync_api import expect

from autograder.course.directory import Course
from autograder.model.grade import Mark
from autograder.nbgrader.opening import open_class
from autograder.records.formats import MarkDecision, of_kind
from tests.classroom import Classroom, standing
from tests.demo_class import copy_of_the_demo
from tests.marking.serving import serving
from tests.pages.test_in_a_browser import browser  # noqa: F401

NAME, QUESTION = "logistic_regression", "why_free_intercept"


class Marker:
    def __init__(self, browser, name, **screen):  # noqa: F811
        self.name, self.page, self.faults = name, browser.new_context(**screen).new_page(), []
        self.page.on("pageerror", self.faults.append)
        self.page.on("request", lambda request: self.hosts.add(request.url.split("/")[2]))
        self.hosts = set()

    def open(self, server):
        self.page.goto(server.address, timeout=120_000)

    def type(self, keys):
        """Types ahead, as a quick marker does, and then waits for the page."""
        for key in keys:
            self.page.keyboard.press("Tab") if key == "\t" else self.page.keyboard.type(key)
        expect(self.page.locator("body")).not_to_have_attribute("aria-busy", "true")

    def text(self, selector):
        return self.page.locator(selector).first.inner_text()

    @property
    def students(self):
        return self.page.locator(".member h3").all_inner_texts()

    @property
    def fits(self):
        return self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    copy_of_the_demo(tmp_path_factory, folder / "demo")
    return Classroom(folder / "demo", folder / "inbox")


def test_two_markers_mark_the_demo_class(browser, room):  # noqa: F811
    ann = Marker(browser, "Ann")
    ben = Marker(browser, "Ben", viewport={"width": 390, "height": 800}, color_scheme="dark")

    with serving(room.root, NAME) as server:
        for marker in (ann, ben):
            marker.open(server)
            assert marker.fits and "token" not in marker.page.url
            marker.type(f"m{marker.name}\nn")
        first, second = ann.students, ben.students
        assert len(first) > 1 and not set(first) & set(second)
        ann.type("12cSay why.\n")
        ben.type("3")
        expect(ann.page.locator("#points")).to_have_text("3")

        # Ben opens Ann's answer, and she changes it before he does.
        ben.page.goto(ann.page.url)
        expect(ben.page.locator("#other")).to_contain_text("Ann has this open too")
        ann.type("2")
        ben.type("cMine.\nn")
        expect(ben.page.locator("#notice")).to_contain_text("Ann has changed this mark")
        assert (ben.text("#points"), ben.students) == ("1.5", first)
        assert ben.page.locator("#comment").input_value() == "Say why.Mine."

        ann.type("nf")
        third = ann.students
        assert server.stop(kill=True) == ""
        ann.type("0")
        expect(ann.page.locator("#notice")).to_contain_text("not saved")
    assert "Say why." in (room.root / f"feedback/{first[0]}/{NAME}/{NAME}.html").read_text()

    with serving(room.root, NAME) as server:
        for marker in (ann, ben):
            marker.open(server)
        ann.type("u")  # what she did last before the server was killed
        assert (ann.students, ann.text("#points")) == (third, "–")
        ann.type("s2,5\ne\t")
        ann.page.keyboard.press("ControlOrMeta+a")
        ann.type("2\n")  # the first item is now worth 2
        expected = dict.fromkeys(first, 2) | dict.fromkeys(second, 1) | dict.fromkeys(third, 2.5)

        ben.type("j\t\t50\n")  # a total for the student who handed in a PDF
        expect(ben.page.locator(".held")).to_have_count(0)
        ben.type("n")
        while ben.text("h1") == QUESTION:
            expected |= dict.fromkeys(ben.students, 0)
            ben.type("0n")
        for _ in range(5):  # on to a group in which the evidence points at a line
            if not ben.page.locator(".first .blamed").count():
                ben.type("0n")

        exercise, group = ben.text("h1 code"), ben.students
        assert ben.fits and len(group) > 2
        blamed = ben.text(".blamed pre").strip()
        ben.type("r+1\nRight idea.\n1l\nLook at this line.\n")
        ben.page.keyboard.press("Escape")
        ben.type("jx")
        assert ben.students == [group[0], *group[2:]]
        marked = float(ben.text("#points"))
        while ann.type("n") or "/answer/" in ann.page.url:
            assert (ann.text("h1 code"), ann.students) != (exercise, ben.students)
            ann.type("0")
        expect(ann.page.locator(".queue")).to_contain_text("Nothing waits for a marker")
    assert ann.faults == ben.faults == []
    assert {host.partition(":")[0] for host in ann.hosts | ben.hosts} == {"127.0.0.1"}

    page = ann.page
    page.goto((room.root / f"feedback/{group[0]}/{NAME}/{NAME}.html").as_uri())
    for words in ("Right idea.", "Look at this line.", blamed):
        expect(page.locator(f"#exercise-{exercise} .comment", has_text=words)).to_be_visible()
    page.goto((room.root / f"feedback/{first[0]}/{NAME}/{NAME}.html").as_uri())
    expect(page.locator(f"#question-{QUESTION}")).to_contain_text("+2Every row gets 0.9")

    records = open_class(Course.open(room.root), NAME)
    assert of_kind(records.log(second[0]), MarkDecision)[0].by == "Ben"
    assert of_kind(records.log(first[0]), MarkDecision)[0].by == "Ann"
    scores_in_formgrader = in_formgrader(room, expected, QUESTION)
    rows = {row["student"]: row for row in csv.DictReader(room.run("export", NAME).splitlines())}
    assert len(expected) == 18
    assert {s: float(rows[s][QUESTION]) for s in expected} == scores_in_formgrader == expected
    assert [float(rows[student][exercise]) for student in group[:3]] == [marked, marked - 1, marked]
    assert in_formgrader(room, group[:1], exercise) == {group[0]: marked}
    assert rows["sample-19"]["score"] == "50"


def test_with_a_mouse_what_was_typed_is_saved_on_leaving_it(browser, room):  # noqa: F811
    name, cal = "decision_trees", Marker(browser, "Cal")
    with serving(room.root, name) as server:
        cal.open(server)
        cal.page.get_by_text("Mark the next").click()
        for target, text in [
            ("#score", "1"),
            ("#comment", "For all."),
            (".line >> nth=0", "Here."),
        ]:
            cal.page.locator(target).click()
            cal.type(text)
        student, exercise = cal.students[0], cal.text("h1 code")
        cal.page.locator(".line").nth(1).click()
        cal.type("Never mind.")
        cal.page.get_by_text("Cancel", exact=True).click()
        cal.type("")
    grade = standing(Course.open(room.root), name, student)
    assert grade.marks[exercise] == Mark(1, comment="For all.")
    assert [line.comment for line in grade.annotations[exercise].lines] == ["Here."]


def in_formgrader(room, students, item):
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{room.root / 'gradebook.db'}") as gradebook:
        return {each: gradebook.find_grade(item, NAME, NAME, each).score for each in students}
