"""An imported notebook as formgrader shows it: the release, with a student's answers in place."""

from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from autograder.intake.notebooks.release import released_cells
from autograder.model.work import Step
from autograder.nbgrader.formgrader.shown import (
    answer_cells,
    escaped,
    shown_code,
    status_cell,
    verdict_comment,
)
from autograder.nbgrader.gradebook.cells import Cell, GradebookItem, markdown_cell
from autograder.records.answers import answers_of
from autograder.records.formats import StoredSubmission
from autograder.records.record import Record


class ImportedView:
    """Builds the cells of each notebook, for the submission that counts."""

    def __init__(
        self, record: Record, submission: StoredSubmission, items: Mapping[str, GradebookItem]
    ) -> None:
        self._record, self._items = record, items
        self._answers = answers_of(record, submission)
        self._work = record.attempt.work if record.attempt else None
        results = record.attempt.judgement.exercises if record.attempt else []
        self._results = {result.name: result for result in results}
        self._shown: set[Step] = set()

    def cells(self, path: str) -> list[Cell]:
        """Build the cells for the notebook that was released under this path."""
        steps = self._work.steps.get(path, ()) if self._work else ()
        name, self._shown = PurePosixPath(path).stem, set()
        waiting = {i.score_cell: i for i in self._items.values() if i.notebook == name}
        cells = [status_cell(self._record, path if steps else "")]
        for released in released_cells(self._record.starter()[path]):
            if not (released.is_code or released.is_answer):
                cells.append(markdown_cell(released.text))
            if item := waiting.pop(released.grade_id, None):
                cells += self._item(item, released.text if released.is_code else "")
        for item in waiting.values():
            cells += [markdown_cell(f"<h3>{escaped(item.name)}</h3>"), *self._item(item, "")]
        answered = {c.source for found in self._answers.values() for a in found for c in a.cells}
        rest = [s.text for s in steps if not (s.fixed or s.is_untouched or s in self._shown)]
        if rest := [text for text in rest if text.strip() not in answered]:
            cells += [markdown_cell("<h3>The rest of the code</h3>"), *map(shown_code, rest)]
        return cells

    def _item(self, item: GradebookItem, test: str) -> Iterator[Cell]:
        exercise = self._record.assignment.exercises.get(item.name)
        if not exercise:
            yield from answer_cells(self._answers[item.name], item.answer_metadata())
            return
        steps = self._work.cells_for(exercise.tests[0].id) if self._work else []
        new = [s for s in steps if s not in self._shown and (s.is_answer or not s.is_untouched)]
        self._shown.update(new)
        code = "\n\n".join(step.text.strip() for step in new)
        absent = "# The same code as above." if steps else "# No code was found."
        yield shown_code(code or absent, item.answer_metadata())
        verdict = verdict_comment(self._results.get(item.name))
        yield shown_code(f"{test}\n\n{verdict}", item.check_metadata())
