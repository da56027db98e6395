"""Both pages, from a class graded for real, in headless Chromium."""

import os
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect, sync_playwright

from autograder.authoring.handout.page import handout_html
from autograder.authoring.new_course import bundled
from tests.classroom import MEAN, RIGHT, SUMS, VARIANCE, Classroom

TINY = Path(__file__).parents[1] / "courses" / "tiny"
CLASS_SIZE = 2000
PATIENCE_MS = 20_000  # for a busy machine
MARKUP = "</pre></title></script><img src=x onerror=alert(1)><script>alert(2)</script>{{ 7*7 }}"
NAMES = {"ada": "Zoë Ångström", "bo": "Bo", "hostile": MARKUP, "one": MARKUP + "1"}
SECRET = "7654321"  # in the hidden suite's inputs

HOSTILE = f"def mean(x):\n    print({MARKUP!r} * 9999)\n    raise ValueError({MARKUP!r})\n"
PRYING = """
def mean(x):
    print(x.tolist())
    if len(x) > 3:
        raise type(f"Saw{int(x[0])}", (ValueError,), {})(x.tolist())
    return sum(x) / len(x)

def variance(x):
    print(x.tolist())
    return x.var() if len(x) < 4 else str(x.tolist())
"""
ROUNDABOUT = f"""
def total(values, start=0):
    for at, value in enumerate(list(values)[::-1]):
        start = start + value * 1.0 if at >= 0 else {MARKUP!r}
    return start

def mean(x):
    count = len([None for _ in range(len(x)) if True])
    return total(x) / max(count, 1)

def variance(x):
    squares = {{i: (x[i] - mean(x)) ** 2 for i in range(len(x))}}
    return mean(sorted(squares.values(), reverse=True))
"""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("These tests need Chromium on PATH.")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


def enrol(room, names):
    roster = room.root / "roster.csv"
    rows = "".join(f"{student},{name}\n" for student, name in names.items())
    roster.write_text(f"id,name\n{rows}", encoding="utf-8")
    room.run("roster", roster)


@pytest.fixture(scope="module")
def room(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    room = Classroom(shutil.copytree(TINY, folder / "course"), folder / "inbox")
    room.hand_in(ada=RIGHT, bo=SUMS, prying=PRYING, hostile=HOSTILE + VARIANCE)
    room.hand_in(one=ROUNDABOUT, two=ROUNDABOUT.replace("squares", "q"))
    room.hand_in(**{"김 #1%": MEAN})
    room.put("held/essay.pdf", "%PDF-1.4")
    enrol(room, NAMES)
    room.grade()
    room.run("adjust", "stats", "hostile", "--comment", MARKUP, "--reason", "a test")
    room.run("report", "stats")
    return room


@pytest.fixture
def page(browser):
    """Fails the test on a console message, an error, a dialog or a request for anything."""
    page, trouble = browser.new_page(viewport={"width": 360, "height": 740}), []

    def requested(request):
        if not (request.url.startswith("file:") and request.is_navigation_request()):
            trouble.append(request)

    page.on("request", requested)
    for event in ("console", "pageerror", "dialog", "requestfailed"):
        page.on(event, lambda what: trouble.append(what))
    page.set_default_timeout(PATIENCE_MS)
    yield page
    page.close()
    assert trouble == []


@pytest.fixture
def report(page, room):
    page.goto((room.root / "reports" / "stats.html").as_uri())
    return page


@pytest.fixture
def large_report(page, room, tmp_path):
    """The same eight submissions in a large class, whose page takes seconds to load."""
    large = Classroom(shutil.copytree(room.root, tmp_path / "course"), room.inbox)
    enrol(large, NAMES | {f"s{n}": f"Student {n}" for n in range(CLASS_SIZE - 8)})
    large.run("report", "stats")
    page.goto((large.root / "reports" / "stats.html").as_uri())
    return page


def fits_a_phone(page):
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def follow(page, link, within="main"):
    """Returns once the next page has loaded, and so has run its script."""
    with page.expect_navigation():
        page.locator(within).get_by_role("link", name=link, exact=True).click()


def ids(report):
    return report.locator("#class tbody td:nth-child(2)").all_text_contents()


def test_hostile_text_stays_text_in_feedback(page, room):
    page.goto(room.page("hostile").as_uri())
    assert MARKUP in page.title()
    for place in ("header", "#first", ".printed", ".comment"):
        assert MARKUP in page.locator(place).first.inner_text()
    assert page.locator("img, script").count() == 0
    assert fits_a_phone(page)
    assert room.page("hostile").stat().st_size < 50_000


def test_no_hidden_input_appears_though_the_student_prints_raises_and_returns_it(page, room):
    page.goto(room.page("prying").as_uri())
    expect(page.locator("#exercise-mean")).to_contain_text("It raised ValueError")
    expect(page.locator(".score")).to_have_text("0 / 10")
    assert SECRET not in page.content()


def test_feedback_works_by_keyboard_and_prints_its_folded_checks(page, room):
    page.goto(room.page("bo").as_uri())
    check = page.locator("#exercise-variance .checks li").first
    expect(check).to_be_hidden()
    page.emulate_media(media="print")
    assert check.evaluate("element => element.checkVisibility()")
    page.emulate_media(media="screen")

    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile("#exercise-mean$"))
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(check).to_be_visible()


def test_hostile_text_stays_text_in_the_report(report):
    assert fits_a_phone(report)
    for place in ("#class", ".cluster >> nth=0", "details.lead summary"):
        assert MARKUP in report.locator(place).inner_text()
    assert report.locator("img, script").count() == 1
    assert report.locator("details.lead .same").count() > 4
    report.fill("#search", "hostile")
    follow(report, "Code")
    assert MARKUP in report.locator(".listing").inner_text()
    assert fits_a_phone(report)


def test_a_large_class_is_searched_sorted_and_filtered_by_keyboard(large_report):
    report = large_report
    expect(report.locator("#count")).to_have_text("2,000 of 2,000 students, the first 100 shown")
    report.focus("#search")
    report.keyboard.type("angstrom")
    assert ids(report) == ["ada"]
    report.fill("#search", "student 1991")
    assert ids(report) == ["s1991"]
    report.fill("#search", "")

    for key in ["Tab"] * 4 + ["Enter"] * 2:
        report.keyboard.press(key)
    expect(report.locator("th[aria-sort=descending]")).to_have_text("Score")
    assert ids(report)[:5] == ["ada", "one", "two", "bo", "hostile"]
    report.press("#more", "Enter")
    assert len(ids(report)) == 200

    assert fits_a_phone(report)
    report.press(".ranked a", "Enter")
    assert ids(report) == ["bo"]
    expect(report).to_have_url(re.compile("#students$"))  # the jump there moves the focus
    report.press("#clear", "Enter")
    assert len(ids(report)) == 100


def test_links_reach_the_code_and_feedback_of_any_id(report):
    report.fill("#search", "김")
    follow(report, "Code")
    expect(report.locator(".listing")).to_contain_text("def mean")
    follow(report, "Feedback")
    expect(report.locator(".score")).to_have_text("4 / 10")
    assert "김" in unquote(report.url)
    report.go_back()
    follow(report, "Class report")
    # Nothing is typed here: the jump to `#students` may yet take the focus.
    follow(report, "Feedback", within="tr[data-groups~=held]")
    expect(report.locator("main")).to_contain_text("no score yet")


def test_search_finds_a_mistake_by_its_words_and_back_keeps_the_view(report):
    report.fill("#search", "not averaged")
    assert ids(report) == ["bo"]
    link = report.locator("#class").get_by_role("link", name="Feedback").bounding_box()
    assert link["x"] + link["width"] <= report.viewport_size["width"]
    follow(report, "Feedback")
    report.go_back()
    expect(report.locator("#search")).to_have_value("not averaged")
    assert ids(report) == ["bo"]

    report.click("a[data-group=graded]")
    for _ in range(2):
        report.get_by_role("button", name="Id", exact=True).click()
    chosen = ids(report)
    assert (chosen[-1], "held" in chosen) == ("ada", False)
    follow(report, "Code", within="#class tbody tr:last-child")
    report.go_back()
    expect(report.locator("#clear")).to_have_text("✕ Graded")
    assert ids(report) == chosen


CUT_OFF = """[...document.querySelectorAll("pre, table, div.math, math")]
    .filter(e => e.getBoundingClientRect().right > innerWidth || (
        e.localName != "math" && e.scrollWidth > e.clientWidth + 1))
    .map(e => e.textContent)"""


def test_nothing_in_a_handout_is_cut_off_on_a_phone(page, course, tmp_path):
    wide = course.files("stats")
    table = "|" + "heading|" * 12 + "\n|" + "-|" * 12 + "\n|" + "0.12345|" * 12
    wide.handout.write_text(f"{wide.handout.read_text()}\n\n{table}\n")
    page.emulate_media(color_scheme="dark")
    for files in (*bundled(), wide):
        (tmp_path / "handout.html").write_text(handout_html(files), encoding="utf-8")
        page.goto((tmp_path / "handout.html").as_uri())
        assert fits_a_phone(page)
        assert page.evaluate(CUT_OFF) == []
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 22, 26)")
