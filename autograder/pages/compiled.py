"""Keeps compiled templates between commands, since compiling takes longer than thirty pages do."""

from pathlib import Path

import jinja2
from jinja2.bccache import Bucket, BytecodeCache

from autograder.base.digests import digest
from autograder.course.cache import Cache


class CompiledTemplates(BytecodeCache):
    """Jinja itself refuses an entry that was made from other text, or by another Python."""

    def __init__(self) -> None:
        package = Path(__file__).parent
        self._cache = Cache.of(package, "templates")
        self._key = digest([jinja2.__version__, (package / "templating.py").read_bytes()])

    def load_bytecode(self, bucket: Bucket) -> None:
        """Fill in a template's code, if it was kept."""
        if code := self._cache.get(bucket.key, self._key, bytes):
            bucket.bytecode_from_string(code)

    def dump_bytecode(self, bucket: Bucket) -> None:
        """Keep a template's code."""
        self._cache.put(bucket.key, self._key, bucket.bytecode_to_string())
