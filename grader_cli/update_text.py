"""What `update` prints."""

from autograder.authoring.updating import AssignmentUpdate, CourseUpdate
from autograder.base.wording import counted
from autograder.course.directory import Course
from grader_cli.terminal import say, say_columns


def say_update(course: Course, result: CourseUpdate, *, dry_run: bool) -> None:
    """Print what changed in each assignment, what was left alone, and what to do next."""
    if not result.assignments:
        say("The course has none of the bundled assignments, so there is nothing to update.")
    for update in result.assignments:
        _say_assignment(course, update, dry_run)
    if any(update.has_newer(path) for update in result.assignments for path in update.edited):
        say(f"To compare or merge, find the newer versions under {result.bundle}.")
    changed = [u for u in result.assignments if u.changes_files and not u.is_new]
    if dry_run:
        say("This was a dry run: nothing was written.")
    elif changed:
        if result.backup:
            say(f"The files that were replaced are kept in {result.backup}.")
        say("Where the checks have changed, grades are held until you grade again. Next:")
        say_columns([step for update in changed for step in _next_steps(update)])


def _say_assignment(course: Course, update: AssignmentUpdate, dry_run: bool) -> None:
    would = "would be " if dry_run else ""
    if update.is_new:
        say(f"{update.name}: a new assignment, {would}added.")
    elif update.clash:
        say(f"{update.name}: left as it is, since the newer files do not work with your edits.")
        for line in update.clash.splitlines()[:10]:
            say(f"  {line}")
    elif update.changes_files:
        count = counted(len(update.written) + len(update.removed), "file")
        say(f"{update.name}: {count} {would}updated.")
        rows = [("updated" if path in update.given else "added", path) for path in update.written]
        say_columns(rows + [("removed", path) for path in update.removed])
    else:
        say(f"{update.name}: {'nothing else to update' if update.edited else 'up to date'}.")
    for path in update.edited:
        how = "edited" if (course.root / path).exists() else "deleted"
        newer = ", though there is a newer version" if update.has_newer(path) else ""
        say(f"  You {how} {path}, so it is left alone{newer}.")


def _next_steps(update: AssignmentUpdate) -> list[tuple[str, str]]:
    name = update.name
    steps = [(f"grader verify {name}", "tests your edits with the new files")] * bool(update.edited)
    steps.append((f"grader grade {name} --dry-run", "previews the regrade"))
    if any(path.startswith("assignments/") for path in (*update.written, *update.removed)):
        steps.append((f"grader release {name}", "if students are to have the new files"))
    return steps
