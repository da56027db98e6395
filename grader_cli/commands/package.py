import click

from grader_cli.context import current_course, prepare_assignment


@click.command()
@click.argument("name")
@click.option("--gradescope", is_flag=True, help="Make a Gradescope autograder.")
def package(name: str, gradescope: bool) -> None:
    """Pack an assignment for a hosted grader."""
    if not gradescope:
        raise click.UsageError("Say what to pack it for: --gradescope.")
    from autograder.authoring.release.gradescope import package as write_package

    course = current_course()
    prepare_assignment(course, name)
    path = write_package(course, name)
    points = sum(exercise.points for exercise in course.assignment(name).exercises.values())
    click.echo(f"Wrote {path}. It holds the solutions, so keep it from students.")
    click.echo(f"Upload it under Configure Autograder, with Autograder Points set to {points:g}.")
