import sys
import tempfile
from pathlib import Path

import click

from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.sandbox.confine import support
from autograder.sandbox.confine.support import Finding
from grader_cli.context import course_root


@click.command()
def doctor() -> None:
    """Check this machine's confinement, libraries and privacy."""
    from grader_cli.privacy_text import privacy_findings

    confinement = support.requirements()
    if support.can_confine():
        from autograder.staff.selftest import try_sandbox

        confinement = confinement + try_sandbox()
    root = course_root()
    libraries = [_versions(), *(_requirements(root) if root else [])]
    privacy = privacy_findings(root) if root else []
    findings = [*confinement, *libraries, *privacy]
    width = max(len(finding.subject) for finding in findings)
    for finding in findings:
        bad = "OPEN   " if finding in privacy else "MISSING"
        mark = click.style("ok     ", "green") if finding.ok else click.style(bad, "red")
        click.echo(f"{mark}  {finding.subject:{width}}  {finding.says}")
    if not support.can_confine():
        raise GraderError(f"Student code cannot be confined here. {support.WAYS_FORWARD}")
    if not all(finding.ok for finding in confinement):
        raise GraderError(
            "Student code cannot be confined here, though the kernel has all that is needed. "
            f"See what failed above. Check that {tempfile.gettempdir()} has room, or install "
            f"gradekit in another Python than {sys.executable}."
        )
    click.echo("\nStudent code is confined on this machine.")
    if not all(finding.ok for finding in libraries):
        raise GraderError("The grader lacks what the course requires. Run the command above.")
    if not all(finding.ok for finding in privacy):
        raise GraderError("The course is not private. Run the command above.")


def _versions() -> Finding:
    from autograder.judge.portability.runtime import Runtime

    versions = Runtime.here().versions
    return Finding("Versions", True, ", ".join(f"{name} {versions[name]}" for name in versions))


def _requirements(root: Path) -> list[Finding]:
    from autograder.course.environment import missing_requirements

    course, findings = Course.open(root), []
    for name in course.assignment_names():
        missing = missing_requirements(course.assignment(name))
        findings.append(Finding(name, not missing, missing or "its requirements are installed"))
    return findings
