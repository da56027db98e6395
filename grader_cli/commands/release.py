import click

from autograder.base.wording import joined
from grader_cli.context import current_course, prepare_assignment


@click.command()
@click.argument("name")
@click.option("--notebook", is_flag=True, help="Add a notebook, for Jupyter or Colab.")
@click.option("--exchange", is_flag=True, help="Also put it in the nbgrader exchange.")
def release(name: str, notebook: bool, exchange: bool) -> None:
    """Write the folder and zip that students get."""
    from autograder.authoring.release.assembly import release as write_release
    from autograder.authoring.release.folder import added_files
    from autograder.nbgrader.exchange.outbound import release_assignment

    course = current_course()
    prepare_assignment(course, name)
    folder = write_release(course, name, notebook=notebook, companion=exchange)
    click.echo(f"Wrote {folder} and {folder}.zip." + " Give students the zip." * (not exchange))
    if added := added_files(folder):
        click.echo(
            f"Kept {joined(added)}, which the zip does not hold. To release a file, put it in "
            f"assignments/{name}/ and list it under `files` in assignment.toml."
        )
    if exchange:
        course_id = release_assignment(course, name)
        click.echo(f"Students fetch it with: nbgrader fetch_assignment {name} --course {course_id}")
