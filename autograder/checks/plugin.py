"""The pytest plugin: the `exercise` mark, and the `student` and `rng` fixtures."""

import hashlib
from typing import Any

import numpy as np
import pytest

STUDENT = pytest.StashKey[Any]()
SEED = pytest.StashKey[str]()
PUBLIC_SEED = "public"


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "exercise(name, part=''): what this check is about")


def generator(seed: str, item: pytest.Item) -> np.random.Generator:
    # Hashed, because a generator that crosses to the student carries its seed with it.
    digest = hashlib.sha256(f"{seed}\n{item.name}".encode()).digest()
    return np.random.default_rng(int.from_bytes(digest[:16]))


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Any:
    """The student's functions, which run in another process."""
    return request.node.stash[STUDENT]


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.Generator:
    """Drawn from the course's secret seed in a hidden check, and fixed in a public one."""
    return generator(request.node.stash.get(SEED, PUBLIC_SEED), request.node)
