import json
from pathlib import Path

import click

from grader_cli.early_workers import early_workers
from grader_cli.terminal import say


@click.command("try")
@click.argument("name")
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(True, path_type=Path)
)
@click.option("--json", "as_json", is_flag=True, help="Print the grade as JSON.")
@click.option(
    "--page",
    metavar="FILE.html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the feedback page to this file too.",
)
@click.option("--no-sandbox", is_flag=True, help="Run the code unconfined, with your rights.")
def try_(
    name: str, files: tuple[Path, ...], as_json: bool, page: Path | None, no_sandbox: bool
) -> None:
    """Grade some files and print the feedback, with no records.

    The files are one submission: modules, notebooks, zips or a folder. The hidden checks run too.
    """
    if page and page.suffix.lower() not in (".html", ".htm"):
        raise click.UsageError(f"--page would overwrite {page}. Give a name that ends in .html.")
    started = early_workers(1)

    from autograder.staff.pools import Options
    from grader_cli.context import current_course
    from grader_cli.pool import command_pool

    course = current_course()
    pool = command_pool(course, name, Options(jobs=1, confined=not no_sandbox), started)

    from autograder.base.files import write_atomically
    from autograder.staff.summary import student_json
    from autograder.staff.trying import try_files
    from grader_cli.try_text import say_feedback

    grade = try_files(course, name, files, pool)
    if as_json:
        click.echo(json.dumps({"assignment": name, **student_json(grade)}))
    else:
        say_feedback(grade)
    if page:
        from autograder.pages.feedback import feedback_page

        write_atomically(page, feedback_page(grade, course.settings.title))
        say(f"The feedback page is {page}.", err=as_json)
