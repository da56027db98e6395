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
from benchmarks import classes
from benchmarks.graders import BIN
from benchmarks.measure import run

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
    work = classes.mixed(NAME, size, looping=0)
    for student in work:
        work[student] += f'{QUESTION.question} = "{QUESTION.answers[0]} That is {student}."\n'
    source, course = classes.write_folder(folder / "class", NAME, work), folder / "course"
    run(BIN / "grader", "init", course)
    QUESTION.score_in(Course.open(course))
    run(BIN / "grader", "-C", course, "grade", NAME, source)
    return course


def spread(times: list[float]) -> str:
    return f"{statistics.median(times):.0f} ms | {statistics.quantiles(times, n=20)[-1]:.0f} ms"


def timed_marking(page: Page, course: Path) -> str:
    command = [BIN / "grader", "-C", course, "mark", NAME, "--port=0", "--no-browser"]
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
