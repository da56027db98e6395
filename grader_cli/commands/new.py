import click

from grader_cli.context import current_course


@click.command()
@click.argument("name")
def new(name: str) -> None:
    """Start an assignment, from a small one that works."""
    from autograder.authoring.scaffold import new_assignment

    course = current_course()
    paths = new_assignment(course, name)
    click.echo(f"Made {name}. Edit these files:")
    for path in paths:
        click.echo(f"  {path.relative_to(course.root).as_posix()}")
    click.echo(f"Then run `grader build {name}` and `grader verify {name}`.")
