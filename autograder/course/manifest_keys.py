"""The keys that every `assignment.toml` may have, whether it is imported or not."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from autograder.model.assignment import Assignment


class SharedKeys(Struct, kw_only=True):
    """The top-level keys that do not depend on the form of the tests."""

    title: str
    questions: dict[str, Any] = {}
    requirements: tuple[str, ...] = ()
    preload: tuple[str, ...] = ()
    seconds: Annotated[float, Meta(gt=0, le=600)] = Assignment.seconds
    memory_mb: Annotated[int, Meta(ge=64)] = Assignment.memory_mb
    allowed_imports: tuple[str, ...] = ()
    beside: tuple[str, ...] = ()
