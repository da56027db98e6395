"""What a check does with the reference, which tells what to expect of it with a student."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Baseline:
    """What one check did when the reference was the student. The defaults assume nothing."""

    is_skipped: bool = False
    shows_values: bool = True  # to the methods or operators of an object that it was given
    has_large_values: bool = False
    unequal_values: frozenset[str] = frozenset()  # plain ones that an object must differ from
    pretends_to_equal: str = ""  # only while the baseline is being taken
    seconds: float = math.inf  # of the check's own process, roughly
