"""Makes the file to hand in, and reads it back as the grader will."""

import io
import zipfile
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.base.files import write_atomically
from autograder.intake.kinds import SOURCES, is_named_after, kind_of
from autograder.model.submission import SubmittedFile
from autograder.model.work import Work
from autograder.student.folder import Folder


def write_zip(folder: Folder, work: Work) -> tuple[Path, list[str]]:
    """Write the zip to hand in, and give its path and the names of the files in it."""
    helpers = {helper.name for helper in work.helpers} | work.data.keys()
    # The notebook goes in beside the module, since it may hold the written answers.
    packed = {
        file.path: file.data
        for file in folder.sources()
        if file.data is not None
        and (file.path in helpers or file.path == work.path or _may_hold_answers(file.path, folder))
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in packed.items():
            archive.writestr(name, data)
    path = folder.path / f"{folder.assignment.name}-submission.zip"
    write_atomically(path, buffer.getvalue())
    read_back = folder.choose([SubmittedFile(path.name, path.read_bytes())])
    if not read_back.work or work.main not in [each.main for each in read_back.work.versions]:
        path.unlink()
        why = read_back.held or f"Keep your work in {folder.assignment.name}.py, and try again."
        raise GraderError(f"The grader could not have read the zip, so none was made. {why}")
    return path, list(packed)


def _may_hold_answers(path: str, folder: Folder) -> bool:
    return "/" not in path and kind_of(path) in SOURCES and is_named_after(path, folder.assignment)
