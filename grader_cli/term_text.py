"""What the commands about the whole term print."""

from zoneinfo import ZoneInfo

from autograder.base.dates import spell
from autograder.base.wording import counted
from autograder.model.term import Standing, Term
from autograder.staff.slip_accounts import SlipAccount
from grader_cli.terminal import say, say_columns

_MOST_NAMED = 20


def say_term_doubts(term: Term) -> None:
    """Print, on standard error, whose total is empty and what else could surprise."""
    held = [row for row in term.rows if row.named(Standing.HELD)]
    if held:
        say(f"No total yet for {counted(len(held), 'student')}:", err=True)
    for cause, people in term.held_by_cause.items():
        students = [person.id for person in people]
        rest = f" and {len(students) - _MOST_NAMED} more" if students[_MOST_NAMED:] else ""
        say(f"  {', '.join(students[:_MOST_NAMED])}{rest}: {cause}", err=True)
    for notice in term.notices:
        say(notice, err=True)


def say_slip_account(account: SlipAccount, zone: ZoneInfo) -> None:
    """Print how many slip days a student has left, each late assignment, and each grant."""
    balance = account.balance
    left = f"{balance.left - balance.in_doubt} to " * bool(balance.in_doubt) + str(balance.left)
    say(f"{account.person.id} has {left} of {counted(balance.budget, 'slip day')} left.")
    say_columns([(g.assignment.name, g.lateness.says) for g in account.late if g.lateness])
    if account.grants:
        say("Granted")
        say_columns([(spell(g.at, zone), g.by, f"{g.days:+}", g.reason) for g in account.grants])
