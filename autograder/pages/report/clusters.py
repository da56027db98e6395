"""Groups wrong answers that no known mistake names, by how they behave."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.model.judgement import CheckResult, Diagnosis, ExerciseResult, Pointer
from autograder.pages.items import check_groups

# Checks use round numbers, so results such as 0.1255 fall on the very edge between two roundings,
# and two spellings would part there. Stretching by an odd amount moves them off the edges.
_STRETCH = 1.0137035999


@dataclass
class Cluster:
    """The students whose answers to one exercise are wrong in the same unnamed way."""

    group: str
    exercise: str
    example: CheckResult | None
    finding: Diagnosis | None
    # A mistake is named by what the public checks see. These two say why one cannot be.
    passes_public: bool
    always_raises: bool
    where: Pointer | None  # in the first student's code
    students: list[str] = field(default_factory=list)
    also: list[str] = field(default_factory=list)  # further exercises that the same students fail

    @classmethod
    def of(cls, group: str, result: ExerciseResult) -> "Cluster":
        """Start a cluster, as yet without students, with `result` as its example."""
        seen = _observed(result)
        raises = any(seen) and all(how and how[0] == "raised" for how in seen)
        passes = not any(seen)
        return cls(
            group, result.name, result.first_failure, result.diagnosis, passes, raises, result.where
        )


def joined_by_students(clusters: list[Cluster]) -> list[Cluster]:
    """Make one cluster of those that have the same students. One with an example leads it."""
    joined: dict[tuple[object, ...], Cluster] = {}
    for cluster in sorted(clusters, key=lambda cluster: cluster.passes_public):
        key = (bool(cluster.finding), *cluster.students)
        if key in joined:
            joined[key].also.append(cluster.exercise)
        else:
            joined[key] = replace(cluster, also=[])
    return list(joined.values())


def inherits_a_slip(result: ExerciseResult) -> bool:
    """Say whether the cause lies in another function, and nothing is known against this one."""
    return bool(result.shared_cause) and not result.diagnosis


def behaviour_key(result: ExerciseResult) -> bytes:
    """Give a digest of how an answer behaves, which is equal for two spellings of one mistake."""
    seen = _observed(result)
    if not any(seen):
        seen = [[c.title, c.failures[0].reason] for c in check_groups(result) if c.failures]
    return hashlib.sha256(json.dumps([result.name, _rounded(seen)]).encode()).digest()


def _observed(result: ExerciseResult) -> list[Any]:
    return [check.observed for check in result.checks if check.public]


def _rounded(value: Any) -> Any:
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    if isinstance(value, float):
        stretched = value * _STRETCH
        return round(stretched, 2) + 0.0 if abs(stretched) < 1 else f"{stretched:.3g}"
    return value
