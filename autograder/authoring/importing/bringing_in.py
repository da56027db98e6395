"""`grader import`: copies an assignment in, and shows that it gives the scores that it did."""

import math
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import tomlkit

from autograder.authoring.importing.building import generate, write_generated
from autograder.authoring.importing.comparing import Comparer
from autograder.authoring.importing.formats import importer_for
from autograder.authoring.importing.importer import ImportRequest
from autograder.authoring.importing.notebooks.in_course import carry_on
from autograder.base.errors import GraderError
from autograder.base.files import write_atomically
from autograder.base.wording import joined
from autograder.course.directory import AssignmentFiles, Course
from autograder.model.assignment import Assignment
from autograder.model.patterns import matches

_SECONDS = 10  # for each test. The original tool had no limit, so slow but right work needs room.
_TIMES_THE_SOLUTION = 5
_COMMENTS = {
    "public": 'The tests that students get, such as ["test_basics.py"]. The others are hidden.',
    "beside": "These run in the student's own process, where a determined student could read them.",
    "allowed_imports": "The original tool barred no library. Delete a name to bar it here too.",
    "left_out": "These tests are not run, and have no points.",
    "solution": "for each file that students hand in, its place in solutions/",
}
_ALWAYS_SHOWN = ("public",)


@dataclass
class ImportReport:
    """What came of an import."""

    assignment: Assignment
    tool: str
    notes: list[str]
    left_out: dict[str, str] = field(default_factory=dict)  # by test: why
    beside: dict[str, str] = field(default_factory=dict)  # by exercise: why
    stub_passes: list[str] = field(default_factory=list)
    stub_is_complete: bool = False


def import_assignment(
    course: Course, request: ImportRequest, name: str | None, left_out: tuple[str, ...] = ()
) -> ImportReport:
    """Make an assignment from the files that `request` names. After an error, none is made."""
    if not request.path.exists():
        raise GraderError(f"There is no {request.path}. Name the assignment's folder or notebook.")
    if course.root.is_relative_to(request.path.resolve()):
        raise GraderError(f"{request.path} holds the course itself. Name one assignment's folder.")
    path = request.path.resolve()
    files = course.files(
        name or re.sub(r"[^\w.-]+", "_", path.name if path.is_dir() else path.stem).strip("._-")
    )
    _require_free(files)
    importer = importer_for(request.path)
    copied = importer.copy(request)
    manifest = {
        "title": files.name,
        "seconds": _SECONDS,
        **copied.manifest,
        "left_out": list(left_out),
    }
    manifest.setdefault("allowed_imports", list(course.settings.barred_imports))
    try:
        for relative, data in copied.files.items():
            write_atomically(files.private / relative, data)
        report = _try_out(course, files, manifest, importer.tool)
        if report.stub_is_complete and manifest.get("stub") and not request.stub:
            # It may be a second solution, which must not be released.
            unused = joined(manifest.pop("stub").values())
            manifest |= {"beside": [], "left_out": list(left_out)}
            report = _try_out(course, files, manifest, importer.tool)
            report.notes.append(
                f"{unused} passes every test, so students get a new stub in its place. If they "
                "should start from working code, import again and name it with --stub."
            )
        if report.stub_is_complete and not request.stub and importer.tool == "pytest":
            raise GraderError(
                f"Every test in {request.path} passes on the headings alone of "
                f"{joined(report.assignment.handed_in)}. If students write another file, name its "
                "solution with --solution PATH. Or give a stub of your own with --stub PATH."
            )
    except BaseException:
        for folder in (files.private, files.public):
            shutil.rmtree(folder, ignore_errors=True)
        raise
    report.notes[:0] = copied.notes
    report.notes += carry_on(course, files.name)
    return report


def _require_free(files: AssignmentFiles) -> None:
    if not re.fullmatch(r"\w([\w. -]{0,78}\w)?", files.name):
        raise GraderError(f"`{files.name}` cannot name a folder. Give a plain name with --name.")
    # Some file systems do not tell cases apart.
    for path in [*files.public.parent.glob("*"), *files.private.parent.glob("*")]:
        if path.name.lower() == files.name.lower():
            raise GraderError(f"{path} already exists, and was left as it is. Give another --name.")


def _try_out(
    course: Course, files: AssignmentFiles, manifest: dict[str, Any], tool: str
) -> ImportReport:
    def write() -> Assignment:
        write_atomically(files.manifest, _manifest_text(manifest))
        return course.assignment(files.name)

    generated = generate(course, write())
    failing = {
        t: why for t, why in generated.failing.items() if not matches(t, manifest["left_out"])
    }
    manifest["left_out"] += failing
    manifest["seconds"] = max(
        manifest["seconds"], math.ceil(_TIMES_THE_SOLUTION * generated.slowest)
    )
    notes = write_generated(course, write(), generated).notes
    assignment = course.assignment(files.name)
    _require_matched(assignment)
    comparer = Comparer(course, files.name)
    agreement, beside = comparer.compare(), dict[str, str]()
    # One that is moved may have been what spoilt, or what prepared, another.
    while agreement.differing.keys() - beside.keys():
        beside = agreement.differing | beside
        manifest["beside"] = [
            t.id for n, e in assignment.exercises.items() if n in beside for t in e.tests
        ]
        assignment, agreement = write(), comparer.compare()
        if assignment.is_in_notebooks and agreement.differing.keys() <= beside.keys():
            helping = _preparing(files, assignment, agreement.differing)
            agreement = replace(agreement, differing=helping | agreement.differing)
    if agreement.differing:
        raise GraderError(_refusal(assignment, beside, list(agreement.differing), tool))
    return ImportReport(
        assignment, tool, notes, failing, beside, agreement.stub_passes, agreement.stub_is_complete
    )


def _preparing(
    files: AssignmentFiles, assignment: Assignment, names: Iterable[str]
) -> dict[str, str]:
    """Give the exercises of a notebook whose tests make values for these, and are still outside."""
    from autograder.authoring.importing.notebooks.importer import tests_that_prepare

    ids = [test.id for name in names for test in assignment.exercises[name].tests]
    needed = tests_that_prepare(files, ids) - {*assignment.beside} if ids else set()
    why = "It makes a value that a later test needs beside the student's code."
    return {n: why for n, e in assignment.exercises.items() if needed & {t.id for t in e.tests}}


def _require_matched(assignment: Assignment) -> None:
    assert assignment.imported
    ids = [test.id for test in assignment.tests]
    for pattern in assignment.imported.public:
        if ids and not any(matches(test, [pattern]) for test in ids):
            raise GraderError(
                f"--public {pattern} matches no test. Tests have ids such as {ids[0]}."
            )


def _refusal(assignment: Assignment, reasons: dict[str, str], names: list[str], tool: str) -> str:
    lines = [f"Nothing was imported. These tests cannot be given the verdicts that {tool} gives:"]
    ids = {name: assignment.exercises[name].tests[0].id for name in names}
    lines += [f"  {ids[name]}: {reasons[name]}" for name in names]
    lines.append(
        "They fare no better beside the student's code, where no program or connection can start."
    )
    return "\n".join(
        [*lines, f"To import the rest, add --leave-out for each: --leave-out '{ids[names[0]]}'"]
    )


def _manifest_text(manifest: dict[str, Any]) -> str:
    document = tomlkit.document()
    shown = {key: value for key, value in manifest.items() if value or key in _ALWAYS_SHOWN}
    for key, value in sorted(shown.items(), key=lambda item: isinstance(item[1], dict)):
        if key in _COMMENTS and not isinstance(value, dict):
            document.add(tomlkit.nl()).add(tomlkit.comment(_COMMENTS[key]))
        document[key] = value
        if key in _COMMENTS and isinstance(value, dict):
            document[key].comment(_COMMENTS[key])
        if isinstance(value, list) and key in ("beside", "left_out"):
            document[key].multiline(True)
    return tomlkit.dumps(document)
