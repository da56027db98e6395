from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.model.term import Weighted, best_drops

SCORE = st.builds(Weighted, st.integers(0, 120), st.sampled_from([0.1, 1, 2, 5, 30]))


def mean(scores):
    return sum(percent * weight for percent, weight in scores) / sum(s.weight for s in scores)


@given(st.lists(SCORE, min_size=1, max_size=8), st.integers(0, 8))
def test_no_other_choice_of_drops_gives_more(scores, count):
    named = {str(index): score for index, score in enumerate(scores)}
    drops = best_drops(named, count)
    kept = [score for name, score in named.items() if name not in drops]
    assert len(kept) == max(len(scores) - count, 1)
    assert mean(kept) == pytest.approx(max(map(mean, combinations(scores, len(kept)))))
