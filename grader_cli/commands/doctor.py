import click

from autograder.errors import GraderError


@click.command()
def doctor() -> None:
    """Show what confinement this machine gives student code."""
    from autograder.sandbox import support

    findings = support.requirements()
    if support.can_confine():
        from autograder.grading.selftest import try_sandbox

        findings = findings + try_sandbox()
    width = max(len(finding.subject) for finding in findings)
    for finding in findings:
        mark = click.style("ok     ", "green") if finding.ok else click.style("MISSING", "red")
        click.echo(f"{mark}  {finding.subject:{width}}  {finding.says}")
    if not all(finding.ok for finding in findings):
        raise GraderError(f"Student code cannot be confined here. {support.WAYS_FORWARD}")
    click.echo("\nStudent code is confined on this machine.")
