"""Lets a test start the student's script with `subprocess`, though it runs inside a guest."""

import contextlib
import io
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partialmethod
from pathlib import Path
from typing import Any, NoReturn

import pytest

_PYTHON = re.compile(r"python[\d.]*(\.exe)?|py")
_HARMLESS_FLAGS = ("-u", "-B", "-s", "-E", "-I")


@dataclass(frozen=True)
class ScriptRunner:
    """Says how to run the student's scripts from where a test is."""

    run: Callable[..., Any]  # takes and gives what `guest.scripts.run_script` does
    in_guest: Callable[[str], Path]  # gives the guest's name for a file or folder
    refuse: Callable[[str], NoReturn]


@contextlib.contextmanager
def running_scripts(runner: ScriptRunner) -> Iterator[None]:
    """Have `subprocess` and `os.system` run Python scripts through `runner`, and nothing else."""

    class Popen(_Script):
        __init__ = partialmethod(_Script.__init__, runner)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subprocess, "Popen", Popen)
        patch.setattr(os, "system", lambda command: Popen(command, shell=True).wait() << 8)
        yield


@dataclass
class _Command:
    """A command line, with what a shell would have taken out of it."""

    words: list[str] = field(default_factory=list)
    typed: bytes | None = None
    output: Path | None = None
    is_merged: bool = False


def _read_shell(line: str, folder: Path) -> _Command:
    """Read `<`, `>`, `2>&1`, a pattern of files, and a pipe from `echo` or `cat`."""
    command = _Command(is_merged="2>&1" in line)
    lexer = shlex.shlex(line.replace("2>&1", ""), posix=True, punctuation_chars="<>|")
    lexer.whitespace_split, lexer.commenters = True, ""
    words = iter(lexer)
    for word in words:
        is_quoted = bool(re.search(f"""["']{re.escape(word)}["']""", line))
        match "" if is_quoted else word, command.words:
            case "<", _:
                command.typed = (folder / next(words)).read_bytes()
            case ">", _:
                command.output = folder / next(words)
            case "|", ["echo", *said]:
                command.words, command.typed = [], " ".join(said).encode() + b"\n"
            case "|", ["cat", *names]:
                command.words = []
                command.typed = b"".join((folder / name).read_bytes() for name in names)
            case (("|" | "||" | "&&" | ";" | ">>" | "<<"), _):
                raise ValueError(word)
            case bare, _ if "*" in bare and not Path(bare).is_absolute():
                found = sorted(str(path.relative_to(folder)) for path in folder.glob(bare))
                command.words += found or [word]
            case _:
                command.words.append(word)
    return command


class _Typed(io.RawIOBase):
    """The pipe to a script's standard input."""

    def __init__(self) -> None:
        self.data = b""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.data += bytes(data)
        return len(data)


class _Printed(io.RawIOBase):
    """A pipe from a script, which runs the script when it is first read."""

    def __init__(self, contents: Callable[[], bytes]) -> None:
        self._contents, self._at = contents, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._contents()[self._at : self._at + len(buffer)]
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)


class _Script:
    """Stands for `subprocess.Popen`. The script runs whole, once its outcome is asked for."""

    pid = 0

    def __class_getitem__(cls, item: object) -> type:
        return cls

    def __init__(self, runner: ScriptRunner, args: Any, **options: Any) -> None:
        self.args, self._runner, self._options = args, runner, options
        self._folder = Path(options.get("cwd") or ".").absolute()
        self._command = self._read_command()
        self._arguments = self._python_arguments(self._command.words)
        self._typed, self._printed = _Typed(), {"stdout": b"", "stderr": b""}
        self.returncode: int | None = None
        self.stdin = self._pipe("stdin", self._typed)
        self.stdout, self.stderr = (
            self._pipe(name, io.BufferedReader(_Printed(lambda name=name: self._output(name))))  # type: ignore[misc]
            for name in self._printed
        )

    def __enter__(self) -> "_Script":
        return self

    def __exit__(self, kind: object, *details: object) -> None:
        if kind is None:
            self.wait()

    def communicate(self, input: Any = None, timeout: object = None) -> tuple[Any, Any]:
        if input:
            self.stdin.write(input)
        self.wait()
        return self.stdout and self.stdout.read(), self.stderr and self.stderr.read()

    def wait(self, timeout: object = None) -> int:
        if self.returncode is None:
            self.returncode = -9  # should the guest not survive it
            self.returncode = self._run()
        return self.returncode

    poll = wait

    def kill(self, signal: int = 9) -> None:
        self.returncode = -signal if self.returncode is None else self.returncode

    terminate = send_signal = kill

    def _read_command(self) -> _Command:
        words = [self.args] if isinstance(self.args, str | os.PathLike) else self.args
        if not self._options.get("shell"):
            return _Command(list(map(os.fsdecode, words)))
        try:
            return _read_shell(os.fsdecode(words[0]), self._folder)
        except (ValueError, StopIteration):
            self._runner.refuse("runs a shell command that does more than start one script")

    def _python_arguments(self, words: list[str]) -> list[str]:
        if words and (_PYTHON.fullmatch(Path(words[0]).name) or words[0] == sys.executable):
            words = words[1:]
            while words and words[0] in _HARMLESS_FLAGS:
                words = words[1:]
        if len(words) > 1 and words[0] == "-m" and words[1] not in sys.stdlib_module_names:
            return words
        if not words or not words[0].endswith(".py"):
            self._runner.refuse(f"starts `{' '.join(words[:1])}`, which is no Python script")
        is_absolute = Path(words[0]).is_absolute()
        return [str(self._runner.in_guest(words[0])) if is_absolute else words[0], *words[1:]]

    def _pipe(self, name: str, raw: Any) -> Any:
        options = self._options
        if options.get(name) != subprocess.PIPE:
            return None
        if not any(map(options.get, ("text", "universal_newlines", "encoding", "errors"))):
            return raw
        encoding = options.get("encoding") or "utf-8"
        return io.TextIOWrapper(raw, encoding, options.get("errors"), write_through=True)

    def _output(self, name: str) -> bytes:
        self.wait()
        return self._printed[name]

    def _run(self) -> int:
        options, command = self._options, self._command
        source: Any = options.get("stdin")
        typed = Path(source.name).read_bytes() if hasattr(source, "name") else self._typed.data
        given = (options.get("env") or {}).items()
        variables = {name: value for name, value in given if os.environ.get(name) != value}
        is_merged = command.is_merged or options.get("stderr") == subprocess.STDOUT
        folder = str(self._runner.in_guest(str(self._folder)))
        status, stdout, stderr = self._runner.run(
            self._arguments, command.typed or typed, folder, variables, is_merged
        )
        if command.output:
            command.output.write_bytes(stdout)
        self._printed = {"stdout": b"" if command.output else stdout, "stderr": stderr}
        for name, data in self._printed.items():
            if hasattr(options.get(name), "fileno"):
                os.write(options[name].fileno(), data)
            elif options.get(name) is None:
                getattr(sys, name).write(data.decode(errors="replace"))
        return int(status)
