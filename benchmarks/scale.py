"""How each command's time grows with the class: `python -m benchmarks.scale 200 2000 10000`."""

import sys
import tempfile
from pathlib import Path

from benchmarks import classes
from benchmarks.bare import NAME
from benchmarks.graders import BIN
from benchmarks.measure import measured, run

print("| class | grade | its memory | grade again | report | export | status | --help |")
print("|--:|--:|--:|--:|--:|--:|--:|--:|")
for size in map(int, sys.argv[1:] or ["200", "2000"]):
    with tempfile.TemporaryDirectory() as folder:
        work = classes.mixed(NAME, size, looping=0)
        source, course = classes.write_folder(Path(folder, "class"), NAME, work), Path(folder, "c")
        run(BIN / "grader", "init", course)
        grade = ("grade", NAME, source)
        cells = [f"{size:,}"]
        for command in (grade, grade, ("report", NAME), ("export", NAME), ("status",), ("--help",)):
            with measured() as cost:
                run(BIN / "grader", "-C", course, *command)
            cells += [f"{cost.wall:.2f} s"] + [f"{cost.megabytes:.0f} MB"] * (len(cells) == 1)
        print(f"| {' | '.join(cells)} |", flush=True)
