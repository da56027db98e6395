"""A term's export against one assignment's: `python -m benchmarks.term [STUDENTS] [ASSIGNMENTS]`.

Twelve works are graded for each assignment, and their records are copied to the whole class. A
fifth of the work is late, and the course has slip days, weights and a drop.
"""

import random
import shutil
import sys
import tempfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec import structs

from autograder.course.directory import Course
from autograder.nbgrader.opening import open_records
from autograder.records.store import Store
from benchmarks import classes
from benchmarks.bare import NAME
from benchmarks.graders import BIN
from benchmarks.measure import measured, run

START = datetime(2020, 1, 1, tzinfo=UTC)
ROUNDS = 3


def make_term(folder: Path, students: list[str], names: list[str]) -> Path:
    """Make a graded course in `folder`, and give its path."""
    root, chance = folder / "course", random.Random(0)
    settings = 'format = 2\nseed = "term"\n[term]\ndrop_lowest = 1\n'
    settings += "[policy]\nslip_days = 3\nlate_percent_per_day = 10\n"
    for week, name in enumerate(names):
        for side in ("assignments", "solutions"):
            copy = shutil.copytree(classes.COURSE.root / side / NAME, root / side / name)
            (copy / f"{NAME}.py").rename(copy / f"{name}.py")
            for module in copy.glob("*.py"):
                module.write_text(module.read_text().replace(NAME, name))
        due = START + timedelta(weeks=week)
        settings += f"[assignments.{name}]\ndue = {due.isoformat()}\nweight = {1 + week % 3}\n"
    (root / "course.toml").write_text(settings)
    (folder / "roster.csv").write_text("\n".join(["id", *students]))
    for week, name in enumerate(names):
        work = classes.mixed(NAME, 12, looping=0)
        source = classes.write_folder(folder / name, name, work)
        run(BIN / "grader", "-C", root, "grade", name, source)
        store = Store(open_records(Course.open(root)), name)
        records = root / "records" / "assignments" / name
        for student in students:
            model = chance.choice(list(work))
            shutil.copytree(records / model, records / student)
            (stored,) = store.submissions(model)
            at = START + timedelta(weeks=week, days=chance.choice([0] * 8 + [1, 3]))
            origin = replace(stored.origin, student=student, submitted_at=at)
            own = [structs.replace(stored, origin=origin)]
            store.disk.save(store.path(student, "hand-ins"), own, durable=False)
        for model in work:
            shutil.rmtree(records / model)
    run(BIN / "grader", "-C", root, "roster", folder / "roster.csv")
    return root


def main(size: int = 2000, count: int = 10) -> None:
    """Print the best of a few rounds for each command."""
    students, names = [f"u{n:05}" for n in range(size)], [f"hw{n:02}" for n in range(count)]
    with tempfile.TemporaryDirectory() as folder:
        root, sheet = make_term(Path(folder), students, names), Path(folder, "sheet.csv")
        sheet.write_text("\n".join([",".join(["id", *names]), *students]))
        print("| command | wall | CPU |\n|---|--:|--:|")
        for command in (
            ("export", names[0]),
            ("export", names[-1]),
            ("export",),
            ("export", names[0], "--into", sheet),
            ("export", "--into", sheet),
            ("report",),
        ):
            costs = []
            for _ in range(ROUNDS):
                sheet.with_stem("sheet-filled").unlink(missing_ok=True)
                with measured() as cost:
                    run(BIN / "grader", "-C", root, *command)
                costs.append(cost)
            shown = " ".join(getattr(word, "name", word) for word in command)
            wall, cpu = min(cost.wall for cost in costs), min(cost.cpu for cost in costs)
            print(f"| `{shown}` | {wall:.2f} s | {cpu:.2f} s |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
