"""`grader demo` takes a while, so it runs once for all the tests and processes that need it."""

import os
import shutil

from click.testing import CliRunner
from filelock import FileLock

from grader_cli.main import main


def copy_of_the_demo(tmp_path_factory, folder):
    """Gives what the command printed, as if it had been run on `folder`."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared
    demo, output = shared / "demo", shared / "demo.txt"
    with FileLock(shared / "demo.lock"):
        if not output.exists():
            result = CliRunner(catch_exceptions=False).invoke(main, ["demo", str(demo)])
            assert result.exit_code == 0, result.output
            output.write_text(result.output)
    shutil.copytree(demo, folder, dirs_exist_ok=True)
    return output.read_text().replace(str(demo), str(folder))
