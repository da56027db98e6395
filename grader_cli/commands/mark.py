import getpass

import click

from grader_cli.context import current_course
from grader_cli.terminal import say


@click.command()
@click.argument("name", required=False)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="By default 8765, or any free port if that is in use.",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option(
    "--by",
    default=getpass.getuser,
    metavar="WHO",
    help="For the log, until a marker gives a name on the page. By default, your login.",
)
def mark(name: str | None, port: int | None, no_browser: bool, by: str) -> None:
    """Mark by hand in a browser.

    The page has held work, written answers, and failed exercises in groups that share one mark.
    Without NAME it has every assignment. Several people can mark at once, even while `grade` runs.
    """
    from autograder.marking.server import serve

    def announce(address: str, port: int) -> None:
        say(f"Mark at {address}")
        say("Anyone on this machine who has that address can read and change every mark.")
        say(f"From another machine, first run: ssh -N -L {port}:127.0.0.1:{port} THIS_MACHINE")
        say("Every action is saved at once. Press Ctrl-C to stop.")

    serve(current_course(), name, by=by, port=port, opens_browser=not no_browser, announce=announce)
