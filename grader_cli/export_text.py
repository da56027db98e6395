"""What `grader export` says of the sheet that it filled."""

from pathlib import Path

from autograder.base.wording import counted, joined, listed, number
from autograder.lms.downloads.platforms import is_anonymous
from autograder.lms.sheets.filled import Filled
from autograder.model.grade import Grade
from grader_cli.terminal import say, say_columns


def say_filled(name: str, filled: Filled, output: Path) -> None:
    """Print what was written, and every row or student that needs a look."""
    scores, maximum = counted(filled.scores, "score"), number(filled.maximum)
    also = f" Missing, so 0: {filled.zeros}." if filled.zeros else ""
    also += f" Excused: {filled.excused}." if filled.excused else ""
    say(f"Wrote {output}: {scores} in `{filled.heading}`, out of {maximum}.{also}")
    if filled.carried_over:
        say(f"It still has what earlier exports put in {listed(filled.carried_over)}.")
    if filled.unchecked:
        say(
            f"The numbers in {listed(filled.unchecked)} could not be checked against the course, "
            "and may be out of date. Export each again before you upload the sheet."
        )
    for title, people in {
        "Scores that changed": filled.replaced,
        "Grades that have changed since an earlier export": filled.stale,
        "Over the maximum, which Moodle skips on import": filled.over_maximum,
        "Matched by full name, since no id is shared": filled.by_name,
        "No grade yet, so the number in the sheet is out of date": filled.outdated,
        f"Excused, which the sheet cannot say, so {filled.excusal_advice}": filled.to_excuse,
        "Rows left as they were": filled.untouched,
        "Work that matches no single row": filled.unmatched,
    }.items():
        if people:
            say(f"{title}: {len(people)}")
            say_columns([(person.id, person.name, words) for person, words in people])
    anonymous = [person for person, _ in filled.unmatched if is_anonymous(person.id)]
    if anonymous:
        say(
            "Canvas puts the ids of an anonymous download in no sheet, so no roster can match "
            f"them. `grader export {name}` lists the scores by those ids, to type into "
            "SpeedGrader. Or download the work again once Canvas shows the names, and grade that."
        )
    if len(filled.unmatched) > len(anonymous):
        say("Import a roster that has both of their ids (`grader roster`), or use --match-names.")


def say_lone_members(name: str, grades: list[Grade]) -> None:
    """Name the Canvas groups whose grade reached only the member whose id the work came under."""
    alone = [g.origin.group for g in grades if g.origin and g.origin.group and not g.group]
    if alone:
        groups = joined(alone) if len(alone) <= 5 else counted(len(alone), "group")
        say(
            f"Only one member of {groups} has the grade. List the members in a sheet with columns "
            f"`student` and `group`, then run: grader adjust {name} --from FILE",
            err=True,
        )
