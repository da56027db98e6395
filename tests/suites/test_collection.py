"""Collecting a suite needs nothing of the folders above it."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.classroom import RIGHT, Classroom
from tests.conftest import TINY

# Root can list any folder, unless it gives that right up.
WITHOUT_PRIVILEGE = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]


def test_a_course_works_below_a_folder_that_cannot_be_listed(tmp_path):
    prefix = WITHOUT_PRIVILEGE if os.getuid() == 0 else []
    if prefix and not shutil.which("setpriv"):
        pytest.skip("root can list every folder")
    room = Classroom(shutil.copytree(TINY, tmp_path / "home" / "course"), tmp_path / "inbox")
    room.hand_in(ada=RIGHT)
    release = room.root / "release" / "stats"

    def run(*command, cwd=tmp_path):
        return subprocess.run([*prefix, *command], cwd=cwd, capture_output=True, text=True)

    (tmp_path / "home").chmod(0o311)
    try:
        assert run("ls", tmp_path / "home").returncode != 0
        assert "10" in run(*room.command("grade", "stats", room.inbox)).stdout
        assert run(*room.command("release", "stats")).returncode == 0
        (release / "stats.py").write_text(RIGHT)
        assert "2 of 2" in run(sys.executable, "check.py", cwd=release).stdout
    finally:
        (tmp_path / "home").chmod(0o755)
