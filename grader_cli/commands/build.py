import click

from grader_cli.context import current_course


@click.command()
@click.argument("name", required=False)
def build(name: str | None) -> None:
    """Regenerate the stub, and the handout's points and hints.

    With no NAME, does so for every assignment.
    """
    from autograder.authoring import build as building

    course = current_course()
    for each in building.chosen(course, name):
        paths = building.build(course, each)
        changed = [path.relative_to(course.root).as_posix() for path in paths]
        click.echo(f"{each}: wrote {', '.join(changed)}" if changed else f"{each}: up to date")
