import json
import re
from pathlib import Path

import click

from grader_cli.early_workers import early_workers
from grader_cli.terminal import progress_bar, say


@click.command()
@click.argument("name")
@click.argument("source", required=False, type=click.Path(path_type=Path))
@click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many to grade at once. By default, one per core.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
@click.option("--dry-run", is_flag=True, help="List whose grade would change, and write nothing.")
@click.option("--force", is_flag=True, help="Reuse no result: run everyone's code again.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on the workers of a Dask scheduler.")
@click.option("--no-sandbox", is_flag=True, help="Run student code unconfined, with your rights.")
def grade(
    name: str,
    source: Path | None,
    jobs: int | None,
    as_json: bool,
    dry_run: bool,
    force: bool,
    scheduler: str | None,
    no_sandbox: bool,
) -> None:
    """Grade what is new or changed, and write feedback.

    SOURCE is collected first: a folder with one subfolder per student, or an LMS download.
    """
    if scheduler and no_sandbox:
        raise click.UsageError("A cluster's workers always confine. Leave out --no-sandbox.")
    if scheduler and not re.match(r"tls://|(tcp://)?(localhost|127\.0\.0\.1|\[::1\]):", scheduler):
        say("Warning: without tls://, the hidden tests cross the network in clear.", err=True)
    started = early_workers(jobs) if source and not scheduler else []  # new work is likely

    from autograder.staff.pools import Options
    from grader_cli.context import current_course, prepare_assignment
    from grader_cli.pool import command_pool

    course = current_course()
    unreadable = (source,) if source else ()
    options = Options(jobs, dry_run, scheduler, not no_sandbox, unreadable, force)
    pool = None
    if started:
        pool = command_pool(course, name, options, started)
    else:
        prepare_assignment(course, name)

    from autograder.staff import grading
    from grader_cli.grade_text import say_summary
    from grader_cli.submissions import submissions

    arriving = submissions(course, name, source) if source else ()
    with progress_bar(f"Grading {name}") as progress:
        summary = grading.grade(course, name, arriving, options, progress, pool)
    if as_json:
        click.echo(json.dumps(summary.as_json()))
    else:
        say_summary(summary)
    if notice := summary.overview.time_notice(name):
        say(notice, err=as_json)
