import click

from autograder.base.errors import GraderError
from autograder.base.wording import counted
from grader_cli.context import current_course
from grader_cli.terminal import say


@click.command()
@click.argument("name")
@click.option("--exchange", is_flag=True, help="Put the pages in the nbgrader exchange.")
@click.option("--zip", "as_zip", is_flag=True, help="Pack the pages for upload to the LMS.")
def feedback(name: str, exchange: bool, as_zip: bool) -> None:
    """Hand feedback back.

    The pages are first brought up to date with marks, comments and extensions.
    """
    from autograder.lms.feedback.archive import write_feedback_zip
    from autograder.model.grade import HoldKind
    from autograder.nbgrader.exchange.outbound import release_feedback
    from autograder.nbgrader.opening import open_class
    from autograder.staff.publishing import bring_up_to_date
    from autograder.staff.status import overview
    from grader_cli.class_text import say_concerns

    course = current_course()
    class_records = open_class(course, name)
    state = overview(class_records)
    ungraded = sum(concern.kind is HoldKind.UNGRADED for concern in state.concerns)
    if not state.scores and ungraded >= len(class_records.origins):
        raise GraderError(f"Nothing of {name} is graded yet. Run `grader grade {name}` first.")
    bring_up_to_date(course, name)
    say(f"The pages are up to date: {course.feedback_page(name, 'STUDENT')}")
    if as_zip:
        packed = write_feedback_zip(open_class(course, name))
        say(f"Packed {counted(packed.packed, 'page')} in {packed.path}. {packed.advice}")
        for sentence in packed.left_out:
            say(f"Left out: {sentence}", err=True)
    if exchange:
        returned = release_feedback(course, name)
        for sentence in returned.left_out:
            say(f"Left out: {sentence}", err=True)
        if not returned.released:
            raise GraderError(f"No page was released. Try `grader feedback {name} --zip`.")
        say(f"Released {counted(returned.released, 'page')}: `nbgrader fetch_feedback {name}`.")
    if not (as_zip or exchange):
        say("To hand them back, add --zip or --exchange.")
    say_concerns(name, (concern for concern in state.concerns if concern.blocks), most=5)
