"""Inside the guest: keeps what student code prints, warns of and logs, for the next message."""

import builtins
import io
import logging
import sys
import warnings
from typing import Any

from autograder.sandbox.wire.forms import Parts

MAX_PRINTED = 1 << 16  # characters kept of what one call prints
MAX_PRINTED_FOR_CHECK = 1 << 22  # when the check reads it
_MAX_NOTES = 1000  # warnings, and log records, in one message


class _Bytes(io.RawIOBase):
    """What `sys.stdout.buffer` is."""

    def __init__(self, text: io.StringIO) -> None:
        self._text = text

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._text.write(bytes(data).decode(errors="replace"))
        return len(data)

    def close(self) -> None:
        """Stays open for the next call."""


class _Stream(io.StringIO):
    encoding = "utf-8"
    limit = MAX_PRINTED

    @property
    def buffer(self) -> _Bytes:  # type: ignore[override]
        return _Bytes(self)

    def detach(self) -> Any:
        return self.buffer

    def write(self, text: str) -> int:
        super().write(text[: max(self.limit - self.tell(), 0)])
        return len(text)

    def close(self) -> None:
        """Stays open for the next call."""

    def reconfigure(self, **settings: object) -> None:
        """Scripts call this on a real terminal's stream."""

    def drain(self) -> str:
        text = self.getvalue()
        self.seek(0)
        self.truncate()
        return text


class KeptOutput(logging.Handler):
    """Everything that student code has said since the last message."""

    def __init__(self) -> None:
        super().__init__()
        self._stdout, self._stderr = _Stream(), _Stream()
        self._warnings, self._records = Parts(), Parts()
        self._keeps_warnings = False
        self._checks_filters: list[Any] = []
        self._kinds: set[object] = set()  # of the notes that came after the limit
        self._filters: list[Any] = list(warnings.filters)

    def listen(self, printing: bool, filters: list[Any] | None, logs: bool) -> None:
        """Keep what the running check may ask about. It has `filters` if it minds warnings."""
        self._stdout.limit = self._stderr.limit = MAX_PRINTED_FOR_CHECK if printing else MAX_PRINTED
        self._keeps_warnings, self._checks_filters = filters is not None, filters or []
        root = logging.getLogger()
        if logs != (self in root.handlers):
            (root.addHandler if logs else root.removeHandler)(self)
            root.setLevel(1 if logs else logging.WARNING)

    def reset(self) -> None:
        """Undo what earlier code did to the streams and the warning filters."""
        sys.stdout, sys.stderr = self._stdout, self._stderr
        if self._keeps_warnings or warnings.filters != self._filters:
            warnings.resetwarnings()
            warnings.simplefilter("always" if self._keeps_warnings else "ignore")
            warnings.filters[:0] = self._checks_filters  # type: ignore[index]
            warnings.showwarning = self._keep_warning
            self._filters = [] if self._keeps_warnings else list(warnings.filters)

    def remarks(self, strays: Parts) -> Parts | None:
        """Give up what has been kept, followed by `strays`, if there is anything."""
        notes = self._warnings, self._records, strays
        if not (self._stdout.tell() or self._stderr.tell() or any(notes)):
            return None
        self._warnings, self._records, self._kinds = Parts(), Parts(), set()
        return Parts([self._stdout.drain(), self._stderr.drain(), *notes])

    def emit(self, record: logging.LogRecord) -> None:
        """Keep a log record, and whether the student's own logger lets its level through."""
        if self._has_room(self._records, record.levelno):
            has_own_level = logging.getLogger(record.name).getEffectiveLevel() != 1
            text = str(record.getMessage())
            self._records.append(Parts([record.name, record.levelno, text, has_own_level]))

    def _keep_warning(self, message: Warning | str, category: type, *_: Any, **__: Any) -> None:
        if self._keeps_warnings and self._has_room(self._warnings, category):
            self._warnings.append(Parts([category, str(message)]))

    def _has_room(self, notes: Parts, kind: object) -> bool:
        """A flood of one kind must not hide the first of another."""
        if len(notes) < _MAX_NOTES:
            return True
        is_new = kind not in self._kinds
        self._kinds.add(kind)
        return is_new


def replace_builtins() -> None:
    """Make `print`, `input` and a notebook's `display` fit for a process that has no terminal."""
    real_print, no_keyboard = print, sys.stdin

    def cheap_print(*values: object, file: Any = None, **options: Any) -> None:
        # Formatting output that nobody will read must not use up the time limit.
        stream = file or sys.stdout
        if not (isinstance(stream, _Stream) and stream.tell() >= stream.limit):
            real_print(*values, file=file, **options)

    def supplied_input(prompt: object = "") -> str:
        if sys.stdin is no_keyboard:
            raise EOFError("input() waits for someone to type, and nobody is there")
        cheap_print(prompt, end="")
        if not (line := sys.stdin.readline()):
            raise EOFError("EOF when reading a line")
        return str(line).removesuffix("\n")

    def display(*values: object, **options: object) -> None:
        cheap_print(*values, sep="\n")

    vars(builtins).update(print=cheap_print, input=supplied_input, display=display)
