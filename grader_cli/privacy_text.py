"""What `grader doctor` says of who else can read the course."""

import shlex
import sys
from pathlib import Path

from autograder.base.wording import joined
from autograder.course.gitignore import private_files_in_git
from autograder.course.privacy import is_everyones, open_paths, staff_group
from autograder.sandbox.confine.support import Finding


def privacy_findings(root: Path) -> list[Finding]:
    """Check that the course at `root` is closed to other accounts, and its records to git."""
    return [_git(root)] if sys.platform == "win32" else [_accounts(root), _git(root)]


def _accounts(root: Path) -> Finding:
    group, exposed = staff_group(root), open_paths(root)
    if exposed:
        command = shlex.join(["chmod", "o-rwx" if group else "go-rwx", *map(str, exposed)])
        fix = "Move the course to a folder of its own" if is_everyones(root) else f"Run: {command}"
        says = f"other users can read the hidden tests and students' work. {fix}"
        return Finding("Private course", False, says)
    says = f"shared with the group {group} alone" if group else "nothing private is open to others"
    return Finding("Private course", True, says)


def _git(root: Path) -> Finding:
    found = private_files_in_git(root)
    if found is None:
        return Finding("Private in git", True, "git sees no repository here")
    if found:
        says = (
            f"git has or would add {joined(found)}. List them in .gitignore, and run "
            "`git rm -r --cached` on any that are committed"
        )
        return Finding("Private in git", False, says)
    return Finding("Private in git", True, "git has no records, work or grade sheets")
