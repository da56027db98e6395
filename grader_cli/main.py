"""The command group. Commands import the engine when they run, so `--help` stays quick."""

import atexit
import gc
import importlib
import io
import pkgutil
import sys
from pathlib import Path
from typing import Any

import click

from autograder import __version__
from autograder.base.errors import GraderError
from grader_cli import commands

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def _modules() -> dict[str, str]:
    """Give each command's module, as in `new_term` for `new-term` and `try_` for `try`."""
    names = (module.name for module in pkgutil.iter_modules(commands.__path__))
    return {name.rstrip("_").replace("_", "-"): name for name in names}


class _Grader(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        # On Windows, click would expand a quoted pattern, and any %NAME% in a comment.
        options["windows_expand_args"] = False
        return super().main(*args, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_modules())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = _modules().get(cmd_name)
        if not name:
            return None
        command: click.Command = getattr(
            importlib.import_module(f"{commands.__name__}.{name}"), name
        )
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GraderError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(
                f"{where}{error.strerror or error}. Put that right and run the command again."
            ) from None


@click.group(cls=_Grader, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "-C",
    "course_dir",
    metavar="COURSE_DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The course. By default it is found from the working directory upward.",
)
@click.version_option(__version__, prog_name="gradekit")
def main(course_dir: Path | None) -> None:
    """Release, collect, score and return programming assignments."""
    # Collecting garbage during the imports, and again at exit, is a fifth of a quick command.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a name that the console lacks
