import click

from grader_cli.context import current_course


@click.command()
@click.argument("name")
def release(name: str) -> None:
    """Write the folder and zip that students get."""
    from autograder.authoring.release import release as write_release

    folder = write_release(current_course(), name)
    click.echo(f"Wrote {folder} and {folder}.zip. Give students the zip.")
