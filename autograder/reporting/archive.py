"""The feedback pages as one zip, named as the platform that the work came from wants them."""

import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from autograder.course import Course
from autograder.errors import GraderError
from autograder.intake.platforms import upload_name
from autograder.standing import Standing

_ADVICE = {
    "canvas": "In Canvas, open the assignment and choose Re-Upload Submissions.",
    "moodle": "In Moodle, choose Upload multiple feedback files in a zip.",
    "brightspace": "In Brightspace, open the submissions and choose Add Feedback Files.",
    "blackboard": "Blackboard takes no zip of feedback: attach each page to its attempt.",
}


@dataclass(frozen=True)
class FeedbackZip:
    path: Path
    packed: int
    left_out: list[str]
    advice: str


def write_feedback_zip(course: Course, name: str, standings: Iterable[Standing]) -> FeedbackZip:
    pages, left_out, platforms = {}, [], set()
    for standing in standings:
        student, origin = standing.person.id, standing.origin
        page = course.feedback_page(name, student)
        if not origin:
            continue
        platforms.add(origin.platform)
        member = upload_name(origin) if origin.platform in _ADVICE else f"{student}/{name}.html"
        if not page.is_file():
            left_out.append(f"{student} has no feedback page yet.")
        elif not member:
            left_out.append(f"{student} handed in no file, so Canvas cannot take a page for them.")
        else:
            pages[member] = page
    if not pages:
        raise GraderError(f"There is no feedback to pack. Run `grader grade {name}` first.")
    path = course.root / "feedback" / f"{name}-feedback.zip"
    _pack(pages, path)
    advice = " ".join(words for platform, words in _ADVICE.items() if platform in platforms)
    return FeedbackZip(path, len(pages), left_out, advice or "It has a folder for each student.")


def _pack(pages: dict[str, Path], path: Path) -> None:
    """Page by page, as a large class's would not fit in memory; in place only when whole."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with zipfile.ZipFile(
            partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
        ) as archive:
            for member, page in pages.items():
                archive.write(page, member)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
