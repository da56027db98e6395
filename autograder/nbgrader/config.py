"""The `nbgrader_config.py` of a course."""

import re
from pathlib import Path

from autograder.base.files import write_atomically

NO_KERNEL = "none-in-a-gradekit-course"

_SITE = """\
c = get_config()  # noqa: F821

# Students' nbgrader commands name the course by this id.
c.CourseDirectory.course_id = "{course_id}"
# c.Exchange.root = "/usr/local/share/nbgrader/exchange"
"""

# nbgrader ignores a configuration file that raises, and would then run work unconfined.
# It resolves dotted names later, so without gradekit its commands stop there instead.
_HOOKS = f"""\
# gradekit: nbgrader starts no kernel in this course, so it runs no student code itself.
c.Execute.kernel_name = "{NO_KERNEL}"

# gradekit: these commands work on its records, and `autograde` uses its sandbox.
c.ExchangeFactory.collect = "autograder.authoring.nbgrader_plugins.Collect"
c.ExchangeFactory.release_feedback = "autograder.authoring.nbgrader_plugins.ReleaseFeedback"
c.ExportApp.plugin_class = "autograder.authoring.nbgrader_plugins.Export"
try:
    from autograder.authoring.nbgrader_hooks import install
except ImportError:
    print("This course needs gradekit. Run nbgrader from the environment that has it.")
else:
    install()
"""


def write_nbgrader_config(root: Path) -> None:
    """Add gradekit's settings to the file, after any that a department has there."""
    path = root / "nbgrader_config.py"
    course_id = re.sub(r"[^\w.-]+", "-", root.resolve().name)
    before = path.read_bytes() if path.is_file() else _SITE.format(course_id=course_id).encode()
    if b"autograder.authoring.nbgrader_hooks" not in before:
        write_atomically(path, before + b"\n" + _HOOKS.encode(), durable=True)
