import shlex
import shutil
import sys
from pathlib import Path

import click

from grader_cli.terminal import progress_bar, say, say_columns


@click.command()
@click.argument(
    "folder", metavar="[DIR]", default="demo", type=click.Path(file_okay=False, path_type=Path)
)
def demo(folder: Path) -> None:
    """Make a course with a generated class, and grade it.

    DIR is a new folder, or one that this command made before. By default it is `demo`.
    """
    from autograder.authoring.demo.demo_course import demo_course, grade_demo
    from autograder.authoring.demo.written_question import WrittenQuestion
    from autograder.sandbox.confine.support import can_confine
    from grader_cli.grade_text import say_summary

    course, to_open = demo_course(folder), []
    say(f"The class in {folder} is generated: no person wrote this work. The grading is real.")
    if not can_confine():
        say("This machine has no sandbox, so it runs unconfined. See `grader doctor`.")
    with progress_bar("Grading") as progress:
        assignments = grade_demo(course, progress)
    for graded in assignments:
        say()
        say_summary(graded.summary)
        made = {"feedback": graded.page, "class report": graded.report, "scores": graded.sheet}
        to_open += [(k, str(folder / path.relative_to(course.root))) for k, path in made.items()]
    say()
    say("Try marking by hand in your browser, with written answers and a rubric:")
    # After `make demo` it is not on the PATH.
    program = "grader" if shutil.which("grader") else str(Path(sys.executable).with_name("grader"))
    name = WrittenQuestion.of_the_demo().assignment
    say(f"  {shlex.join([program, '-C', str(folder), 'mark', name])}")
    say()
    say("Open one student's feedback, the report for staff, or the scores:")
    say_columns(to_open)
