import click

from grader_cli.context import current_course


@click.command()
@click.argument("name", required=False)
@click.option("--dry-run", is_flag=True, help="List what would change, and write nothing.")
def update(name: str | None, dry_run: bool) -> None:
    """Bring in newer versions of the bundled assignments.

    Files that you have edited are left alone, and listed.
    """
    from autograder.authoring.updating import update_course
    from grader_cli.update_text import say_update

    course = current_course()
    say_update(course, update_course(course, name, dry_run=dry_run), dry_run=dry_run)
