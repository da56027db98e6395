"""Opens nbgrader's `gradebook.db` with sqlite3, since importing nbgrader takes seconds."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.course.directory import Course

VERSION = "e43177bfe90b"  # alembic's name for the schema of nbgrader 0.9
LOCK_SECONDS = 10

_ID = "id VARCHAR(32) NOT NULL PRIMARY KEY"
_CELL_ID = f"{_ID} REFERENCES base_cell (id)"
_POINTS = "max_score FLOAT NOT NULL, cell_type VARCHAR(8) NOT NULL"
_OF_A_CELL = """notebook_id VARCHAR(32) REFERENCES submitted_notebook (id),
    cell_id VARCHAR(32) REFERENCES base_cell (id)"""
_TABLES = {
    "alembic_version": "version_num VARCHAR(32) NOT NULL",
    "course": "id VARCHAR(128) NOT NULL PRIMARY KEY UNIQUE",
    "student": """id VARCHAR(128) NOT NULL PRIMARY KEY, first_name VARCHAR(128),
        last_name VARCHAR(128), email VARCHAR(128), lms_user_id VARCHAR(128)""",
    "assignment": f"""{_ID}, name VARCHAR(128) NOT NULL UNIQUE, duedate DATETIME,
        course_id VARCHAR(128) NOT NULL REFERENCES course (id)""",
    "notebook": f"""{_ID}, name VARCHAR(128) NOT NULL,
        assignment_id VARCHAR(32) REFERENCES assignment (id), kernelspec VARCHAR(1024),
        UNIQUE (name, assignment_id)""",
    "base_cell": f"""{_ID}, name VARCHAR(128) NOT NULL,
        notebook_id VARCHAR(32) NOT NULL REFERENCES notebook (id), type VARCHAR(50),
        UNIQUE (name, notebook_id, type)""",
    "grade_cells": f"{_CELL_ID}, {_POINTS}",
    "task_cells": f"{_CELL_ID}, {_POINTS}",
    "solution_cells": _CELL_ID,
    "source_cell": f"""{_ID}, name VARCHAR(128) NOT NULL, cell_type VARCHAR(8) NOT NULL,
        locked BOOLEAN NOT NULL, source TEXT, checksum VARCHAR(128),
        notebook_id VARCHAR(32) REFERENCES notebook (id), UNIQUE (name, notebook_id)""",
    "submitted_assignment": f"""{_ID}, assignment_id VARCHAR(32) REFERENCES assignment (id),
        student_id VARCHAR(128) REFERENCES student (id), timestamp DATETIME, extension DATETIME,
        UNIQUE (assignment_id, student_id)""",
    "submitted_notebook": f"""{_ID},
        assignment_id VARCHAR(32) REFERENCES submitted_assignment (id),
        notebook_id VARCHAR(32) REFERENCES notebook (id), flagged BOOLEAN,
        late_submission_penalty FLOAT, UNIQUE (notebook_id, assignment_id)""",
    "grade": f"""{_ID}, {_OF_A_CELL}, auto_score FLOAT, manual_score FLOAT, extra_credit FLOAT,
        needs_manual_grade BOOLEAN NOT NULL, UNIQUE (cell_id, notebook_id)""",
    "comment": f"""{_ID}, {_OF_A_CELL}, auto_comment TEXT, manual_comment TEXT,
        UNIQUE (cell_id, notebook_id)""",
}
# nbgrader totals a submission by these columns, which without an index is quadratic in the class.
_INDEXES = {
    "grade": "notebook_id",
    "comment": "notebook_id",
    "submitted_notebook": "assignment_id",
    "submitted_assignment": "student_id",
}


def row_id(*names: str) -> str:
    """Make a row's id from names, so that an interrupted run and a whole one end alike."""
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()[:32]


def has_table(database: sqlite3.Connection, name: str) -> bool:
    """Say whether the gradebook has a table of this name."""
    return bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [name]).fetchone())


@contextmanager
def reading(course: Course) -> Iterator[sqlite3.Connection | None]:
    """Open the gradebook to read it, or give None where there is none yet."""
    path = course.root / "gradebook.db"
    if not path.exists():
        yield None
        return
    # Not read-only, or what a killed writer left half done could not be rolled back.
    with _transaction(path, "BEGIN") as database:
        yield database if _has_schema(database, path) else None


@contextmanager
def writing(course: Course) -> Iterator[sqlite3.Connection]:
    """Open the gradebook, or make it, for one transaction that is written whole or not at all."""
    path = course.root / "gradebook.db"
    if not path.exists():
        path.touch()  # by the umask, which sqlite would narrow so that a staff group cannot write
    with _transaction(path, "BEGIN IMMEDIATE") as database:
        if not _has_schema(database, path):
            for table, columns in _TABLES.items():
                database.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
            for table, column in _INDEXES.items():
                index = f"gradekit_{table} ON {table} ({column})"
                database.execute(f"CREATE INDEX IF NOT EXISTS {index}")
            database.execute("INSERT INTO alembic_version VALUES (?)", [VERSION])
        yield database


@contextmanager
def _transaction(path: Path, begin: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, timeout=LOCK_SECONDS, isolation_level=None)) as database:
            database.execute("PRAGMA cache_size = -65536")  # in kB: a class fits
            database.execute(begin)
            yield database
            database.execute("COMMIT")
    except sqlite3.DatabaseError as error:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                problem = "is locked by another program. Close that, then run this again."
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                problem = (
                    "is damaged. Restore it from a backup, or move it away: `grader grade` makes "
                    "it again, without any marks from formgrader that records/ does not have yet."
                )
            case _:
                problem = f"cannot be used: {error}. Put that right, then run this again."
        raise GraderError(f"{path} {problem}") from None


def _has_schema(database: sqlite3.Connection, path: Path) -> bool:
    versions = []
    if has_table(database, "alembic_version"):
        versions = database.execute("SELECT version_num FROM alembic_version").fetchall()
    query = "SELECT 1 FROM assignment"
    if not (versions or (has_table(database, "assignment") and database.execute(query).fetchone())):
        return False  # it is new, or has been emptied
    if versions != [(VERSION,)]:
        raise GraderError(
            f"{path} is not a gradebook of nbgrader 0.9. If an older nbgrader made it, back it up "
            "and run `nbgrader db upgrade`. If a newer one did, upgrade gradekit."
        )
    return True
