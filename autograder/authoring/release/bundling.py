"""Packs a course's files, and a part of this engine, to run where gradekit is not installed."""

import io
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

_HOME = Path(__file__).resolve().parents[3]
_OUR_IMPORT = re.compile(r"^ *from (autograder[\w.]*) import (\([^)]*|[^#\n]*)", re.MULTILINE)


def modules_imported_by(names: Iterable[str]) -> dict[str, bytes]:
    """Give the source of these modules of ours and of all that they import, by path."""
    found: dict[str, bytes] = {}
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        stem = name.replace(".", "/")
        for path in (f"{stem}.py", f"{stem}/__init__.py"):
            file = _HOME / path
            # `exists` alone will not do: on some disks it would take `worker.py` for `Worker.py`.
            if path not in found and file.exists() and file in file.parent.glob("*.py"):
                found[path] = file.read_bytes()
                if file.name == "__init__.py":
                    settings = file.parent.glob("*.ini")
                    found |= {f"{stem}/{each.name}": each.read_bytes() for each in settings}
                waiting += _our_imports(found[path])
                waiting += [name.rpartition(".")[0]] if "." in name else []
    return found


def _our_imports(source: bytes) -> Iterator[str]:
    # Parsing two hundred modules would take most of a release's time.
    for module, names in _OUR_IMPORT.findall(source.decode()):
        yield module
        yield from (f"{module}.{name}" for name in re.findall(r"\w+", names))


def files_under(folder: Path) -> list[Path]:
    """List the files at any depth in a folder, without Python's caches."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return [path for path in files if "__pycache__" not in path.relative_to(folder).parts]


def zipped(contents: Mapping[str, bytes], executable: Collection[str] = ()) -> bytes:
    """Pack files into a zip. The same contents always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, data in sorted(contents.items()):
            entry = zipfile.ZipInfo(path)
            entry.create_system = 3  # Unix, so that the mode is read
            entry.external_attr = (0o100755 if path in executable else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
