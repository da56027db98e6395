"""nbgrader's own objects, set up as they would be for a command run in the course."""

from pathlib import Path
from typing import Any

from autograder.base.errors import GraderError
from autograder.course.directory import Course


def exchange_step(step: Any, course: Course, name: str) -> Any:
    """Make an instance of one of nbgrader's exchange classes, for one assignment."""
    from nbgrader.auth import Authenticator
    from nbgrader.coursedir import CourseDirectory
    from traitlets import TraitError

    config, path = _read_config(course), course.root / "nbgrader_config.py"
    try:
        folders = CourseDirectory(config=config, root=str(course.root), assignment_id=name)
        folders.course_id = folders.course_id or config.Exchange.pop("course_id", "")
        if not folders.course_id:
            raise GraderError(
                f"{path} does not name the course for the exchange. "
                'Add a line such as: c.CourseDirectory.course_id = "ml101"'
            )
        return step(coursedir=folders, authenticator=Authenticator(config=config), config=config)
    except TraitError as error:
        raise GraderError(f"{path} has a setting that nbgrader refuses. {error}") from None


def _read_config(course: Course) -> Any:
    """Read the site's files and then the course's. nbgrader would skip one that is broken."""
    from jupyter_core.paths import jupyter_config_path
    from traitlets.config.loader import Config, JSONFileConfigLoader, PyFileConfigLoader

    config = Config()
    for folder in [*map(Path, reversed(jupyter_config_path())), course.root]:
        for suffix, loader in ((".py", PyFileConfigLoader), (".json", JSONFileConfigLoader)):
            path = folder / f"nbgrader_config{suffix}"
            if path.is_file():
                try:
                    config.merge(loader(path.name, str(folder)).load_config())
                except Exception as error:
                    raise GraderError(f"{path} fails with {error!r}. Correct it.") from None
    return config
