from contextlib import nullcontext
from pathlib import Path

import click

from grader_cli.context import current_course, intended_root

_PATH = click.Path(path_type=Path)


@click.command("import")
@click.argument("path", type=_PATH)
@click.option("--name", help="The assignment's name. By default, that of PATH.")
@click.option("--solution", type=_PATH, help="The solution's file or folder, if that is not plain.")
@click.option("--stub", type=_PATH, help="What students start from. By default it is made.")
@click.option(
    "--public", multiple=True, metavar="GLOB", help="Tests that students get. Repeatable."
)
@click.option("--leave-out", multiple=True, metavar="GLOB", help="Tests to go without. Repeatable.")
def import_(
    path: Path,
    name: str | None,
    solution: Path | None,
    stub: Path | None,
    public: tuple[str, ...],
    leave_out: tuple[str, ...],
) -> None:
    """Bring in an assignment that you already have.

    PATH is a folder of pytest or unittest files, an nbgrader source folder, or an Otter master
    notebook. It is copied, and never changed. Its tests and solution are run with your rights.
    """
    from autograder.authoring.importing.adopting import adopted, is_nbgraders_alone
    from autograder.authoring.importing.bringing_in import import_assignment
    from autograder.authoring.importing.importer import ImportRequest
    from grader_cli.import_text import say_adopted, say_import

    request, root = ImportRequest(path, solution, stub, public), intended_root()
    is_first = is_nbgraders_alone(root, path)
    with adopted(root) if is_first else nullcontext():
        report = import_assignment(current_course(), request, name, leave_out)
    say_import(report)
    if is_first:
        say_adopted(root)
