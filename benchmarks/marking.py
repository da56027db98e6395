"""How soon the next answer appears in a browser: `python -m benchmarks.marking 200 2000`.

Each student has a written answer of their own, and a third have a known mistake. A marker applies a
rubric item and presses `n`, without a pause, while feedback pages are written behind them.
"""

import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from autograder.authoring.demo.written_question import WrittenQuestion
from autograder.course.directory import Course
from autograder.nbgrader.opening import open_class
from autograder.staff.publishing import bring_up_to_date
from benchmarks import classes
from benchmarks.measure import run

GRADER = Path(sys.executable).with_name("grader")
GRADED = 50
ANSWERS = 100
QUESTION = WrittenQuestion.of_the_demo()
NAME = QUESTION.assignment
# Gives the milliseconds from a key to the first frame after the page has dealt with it.
TIMED_KEY = """async (key) => {
  const start = performance.now();
  document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  await new Promise((done) => new MutationObserver(() => document.body.ariaBusy || done())
    .observe(document.body, { attributes: true }));
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""


def graded_course(folder: Path, size: int) -> Path:
    """Grade a few students for real, and give the others their code and copies of their results."""
    sources, root = list(classes.mixed(NAME, GRADED, looping=0).values()), folder / "course"
    work = {
        f"s{n:05}": f'{sources[n % GRADED]}{QUESTION.question} = "{QUESTION.answers[0]} ({n})"\n'
        for n in range(size)
    }
    students = list(work)
    run(GRADER, "init", root)
    course = Course.open(root)
    QUESTION.score_in(course)
    for command, some in (("grade", students[:GRADED]), ("collect", students[GRADED:])):
        source = classes.write_folder(folder / command, NAME, {each: work[each] for each in some})
        run(GRADER, "-C", root, command, NAME, source)
    store = open_class(course, NAME).store
    for number, student in enumerate(students[GRADED:]):
        model = students[number % GRADED]
        grading = store.grading(model)
        key = grading.results[1].judgement_key
        store.add_judgement(student, key, store.judgement(model, key))
        store.set_grading(student, grading)
    bring_up_to_date(course, NAME)
    return root


def spread(times: list[float]) -> str:
    return f"{statistics.median(times):.0f} ms | {statistics.quantiles(times, n=20)[-1]:.0f} ms"


def timed_marking(page: Page, course: Path) -> str:
    command = [GRADER, "-C", course, "mark", NAME, "--port=0", "--no-browser"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.goto(re.search(r"http://\S+", server.stdout.readline())[0], timeout=0)
            opening, nexts, saves = time.perf_counter() - start, [], []
            for _ in range(ANSWERS):
                nexts.append(page.evaluate(TIMED_KEY, "n"))
                saves.append(page.evaluate(TIMED_KEY, "1"))
            assert f"{ANSWERS} of" in page.locator(".tally").inner_text()
        finally:
            server.terminate()
    return f"{spread(nexts)} | {spread(saves)} | {opening:.1f} s"


if __name__ == "__main__":
    print("| class | next answer, median | 95% | saving a mark, median | 95% | start to queue |")
    print("|--:|--:|--:|--:|--:|--:|")
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        for size in map(int, sys.argv[1:] or ["200", "2000"]):
            with tempfile.TemporaryDirectory() as folder:
                cells = timed_marking(browser.new_page(), graded_course(Path(folder), size))
            print(f"| {size:,} | {cells} |", flush=True)
