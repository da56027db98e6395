from pathlib import Path

import click

from grader_cli.context import current_course


@click.command()
@click.argument("name")
@click.argument("source", required=False, type=click.Path(path_type=Path))
def collect(name: str, source: Path | None) -> None:
    """Take in work without grading it.

    SOURCE is a folder or an LMS download. Without one, work comes from the nbgrader exchange.
    """
    from autograder.records import collecting
    from grader_cli.class_text import counted, say
    from grader_cli.sources import hand_ins

    course = current_course()
    if source:
        arriving = hand_ins(course, name, source)
    else:
        from autograder.records.exchange import read_exchange

        arriving = iter(read_exchange(course, course.assignment(name)))
    collected = collecting.collect(course, name, arriving)
    say(f"Collected {counted(collected.new, 'new hand-in')}; {collected.known} already on record.")
    if collected.new:
        say(f"Next: grader grade {name}")
