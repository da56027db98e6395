"""What `verify` prints."""

from dataclasses import astuple

import click

from autograder.authoring.verify.report import AuditReport, AuditRow
from autograder.base.wording import counted, joined
from grader_cli.terminal import say, say_columns

_HEADINGS = ("Exercise", "Styles", "Mistakes caught", "Named", "Mutants killed", "Waived", "")
_COLOURS = {"- ": "red", "+ ": "green", "@@": "cyan"}


def say_report(report: AuditReport) -> None:
    """Print an audit's problems, its table and its conclusion."""
    for problem in report.problems:
        say(f"{problem.exercise or report.name}: {problem.says}")
        for line in problem.code.splitlines():
            click.secho(f"    {line}".rstrip(), fg=_COLOURS.get(line[:2]))
        say()
    if report.complete:
        failing = {problem.exercise for problem in report.problems}
        total = AuditRow(*map(sum, zip(*map(astuple, report.tallies.values()), strict=True)))
        rows = [
            (name, *_cells(tally), "FAILED" if name in failing else "ok")
            for name, tally in report.tallies.items()
        ]
        table = [_HEADINGS, *rows, ("in all", *_cells(total), "")]
        # An imported assignment has no styles or mistakes.
        say_columns(table if report.right_seeds else [(row[0], *row[4:]) for row in table])
    if report.beside:
        say(
            "These run beside the student's code, where a determined student could read or forge "
            f"them, because assignment.toml lists them under `beside`: {joined(report.beside)}."
        )
    if report.problems:
        say(f"{report.name}: {counted(len(report.problems), 'problem')}, described above.")
    else:
        what = "verified" if report.is_whole else f"{joined(report.tallies)} verified"
        how = "The solution and the stub score as they do under the original tool."
        if report.right_seeds:
            how = (
                f"Right answers were tried under {report.right_seeds} seeds, "
                f"and mistakes under {report.mistake_seeds}."
            )
        say(f"{report.name}: {what}. {how}")
    say()


def _cells(tally: AuditRow) -> tuple[str, ...]:
    return (
        str(tally.styles),
        f"{tally.caught}/{tally.mistakes}",
        f"{tally.named}/{tally.mistakes}",
        f"{tally.killed}/{tally.mutants}",
        str(tally.waived),
    )
