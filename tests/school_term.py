"""Drives a course with several copies of `stats`, as its staff would over a term."""

import csv
import shutil

from tests.classroom import Classroom


class SchoolTerm(Classroom):
    def add_assignment(self, name):
        for side in ("assignments", "solutions"):
            folder = shutil.copytree(self.root / side / "stats", self.root / side / name)
            (folder / "stats.py").rename(folder / f"{name}.py")
        manifest = self.root / "assignments" / name / "assignment.toml"
        rest = manifest.read_text().partition("\n")[2]
        manifest.write_text(f'title = "{name.title()}"\n{rest}')

    def copy_to(self, folder):
        return SchoolTerm(shutil.copytree(self.root, folder / "course"), folder / "inbox")

    def roster(self, text):
        return self.run("roster", self.sheet(text))

    def hand_in_at(self, name, *attempts):
        """Grades a Blackboard download of (student, "MM-DD-hh", source), all in 2020."""
        files = {
            f"Work_{student}_attempt_2020-{time}-00-00_{name}.py": source
            for student, time, source in attempts
        }
        return self.run("grade", name, self.download(files), "-j", 1)

    def decide(self, name, student, *options, **expected):
        return self.run("adjust", name, student, *options, "--reason", "agreed", **expected)

    def totals(self):
        """Each student's row of the term's export, as numbers."""
        _, *rows = csv.reader(self.run("export").splitlines())
        return {row[0]: [float(cell) if cell else None for cell in row[1:]] for row in rows}

    def page_of(self, student, name):
        return (self.root / "feedback" / student / name / f"{name}.html").read_text()
