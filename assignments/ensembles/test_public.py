"""The public checks. They are not the grade.

Each bound on bad luck is worked out where it is used, most of them in spies.py. Together they
fail correct work with a chance under 3e-7.
"""

import itertools

import numpy as np
import pytest
import spies

from autograder.checks import expect

# The handout's five animals: their slopes and curvatures at a margin of 0, and which are cats.
G = np.array([-0.5, -0.5, 0.5, 0.5, -0.5])
H = np.full(5, 0.25)
CATS = np.array([True, True, False, False, True])

# Five models' votes on six examples, among four classes.
VOTES = np.array(
    [
        [2, 3, 2, 3, 2, 2],
        [0, 3, 3, 3, 1, 0],
        [3, 3, 3, 2, 3, 1],
        [0, 2, 3, 3, 1, 3],
        [1, 1, 3, 2, 1, 2],
    ]
)
WINNERS = np.array([0, 3, 3, 3, 1, 2])


def voters(votes):
    """Models, and rows X on which they cast these votes: model b reads column b."""
    X = np.array(votes, dtype=float).T
    return [spies.reader(b, X) for b in range(len(votes))], X


@pytest.mark.exercise("bootstrap_sample")
def test_sample_of_five(student, rng):
    """A sample of five rows has five rows, and each keeps its label."""
    X, y = np.array([[1.5, 10], [2.5, 20], [3.5, 30], [4.5, 40], [5.5, 50]]), np.arange(5)
    for _ in range(3):
        rows = spies.bootstrap(student, X, y, rng)
        expect.that(len(rows) == 5, "The sample does not have five rows.")


@pytest.mark.exercise("bootstrap_sample")
def test_sample_is_drawn_with_replacement(student, rng):
    """Rows are drawn with replacement, afresh in each call, and any row can come up."""
    X, y = spies.numbered(200, 2, 3, rng)
    spies.expect_bootstraps([spies.bootstrap(student, X, y, rng) for _ in range(5)], 200)
    samples = spies.gather(
        lambda: [spies.bootstrap(student, X[:3], y[:3], rng)], spies.show_all_three_rows, 18
    )
    spies.expect_all_three_rows(samples)


@pytest.mark.exercise("bootstrap_sample")
def test_sample_follows_rng(student, rng):
    """The sample depends on rng, and on no other source of chance."""
    X, y = spies.numbered(30, 2, 3, rng)
    spies.expect_follows(rng, lambda rng: [spies.bootstrap(student, X, y, rng)])


@pytest.mark.exercise("majority_vote")
def test_vote_between_two_classes(student):
    """Three models vote on five examples, between two classes."""
    votes = np.array([[1, 0, 0, 1, 1], [1, 1, 0, 1, 1], [1, 1, 0, 0, 0]])
    expect.equal(student.majority_vote(votes), np.array([1, 1, 0, 1, 1]))


@pytest.mark.exercise("majority_vote")
def test_vote_among_four_classes(student):
    """Among four classes, the most votes win, even when they are fewer than half."""
    expect.equal(student.majority_vote(VOTES), WINNERS)


@pytest.mark.exercise("majority_vote")
def test_tied_vote(student):
    """In a tie, one of the tied labels wins."""
    winners = expect.array(student.majority_vote(np.array([[0, 2], [2, 0]])), (2,))
    expect.that(set(winners) <= {0, 2}, "A label wins that got no vote.")


@pytest.mark.exercise("bagging")
def test_bagging_samples(student, rng):
    """There are n_models models, each trained on a new bootstrap sample of the original data."""
    X, y = spies.numbered(200, 2, 3, rng)
    spies.expect_bootstraps([tree.rows for tree in spies.grow(student.bagging, X, y, 5, rng)], 200)


@pytest.mark.exercise("bagging")
def test_bagging_follows_rng(student, rng):
    """The samples depend on rng, and on no other source of chance."""
    X, y = spies.numbered(30, 2, 3, rng)
    spies.expect_follows(rng, lambda rng: [spies.grow(student.bagging, X, y, 1, rng)[0].rows])


@pytest.mark.exercise("predict_ensemble")
def test_three_models(student):
    """Three models vote on five rows. Model b predicts what stands in column b of X."""
    models, X = voters([[1, 0, 0, 1, 1], [1, 1, 0, 1, 1], [1, 1, 0, 0, 0]])
    expect.equal(student.predict_ensemble(models, X), np.array([1, 1, 0, 1, 1]))


@pytest.mark.exercise("predict_ensemble")
def test_five_models_and_four_classes(student):
    """Five models vote among four classes. Model b predicts what stands in column b of X."""
    expect.equal(student.predict_ensemble(*voters(VOTES)), WINNERS)


@pytest.mark.exercise("sample_features")
def test_features_are_different_and_varied(student, rng):
    """Two different columns are picked out of four, and any can come up."""
    pairs = {spies.subset(student.sample_features(4, rng), 4, 2) for _ in range(25)}
    # Both need a column to be absent 25 times. Union bound: 4 (1/2)^25 < 1.2e-7.
    expect.that(len(pairs) > 1, "Every draw gives the same columns.")
    expect.that(len(set().union(*pairs)) == 4, "One of the columns is never picked.")


@pytest.mark.exercise("sample_features")
def test_number_of_features(student, rng):
    """The number of columns picked out of 10, 16 and 15."""
    counts = [len(spies.picked(student.sample_features(n, rng))) for n in (10, 16, 15)]
    expect.equal(counts, [3, 4, 3], what="the three counts")


@pytest.mark.exercise("sample_features")
def test_features_follow_rng(student, rng):
    """The columns depend on rng, and on no other source of chance."""
    spies.expect_follows(rng, lambda rng: [spies.picked(student.sample_features(120, rng))])


@pytest.mark.exercise("random_forest")
def test_forest_samples_and_features(student, rng):
    """Each tree has a new bootstrap sample, and each call of pick_features is a fresh draw."""
    X, y = spies.numbered(200, 16, 3, rng)
    trees = spies.grow(student.random_forest, X, y, 5, rng, nodes=3)
    spies.expect_bootstraps([tree.rows for tree in trees], 200)
    picks = [tuple(spies.subset(pick, 16, 4) for pick in tree.picks) for tree in trees]
    # There are 1820 subsets. Exactly 1820^-10, and 1820^-12.
    expect.that(any(len(set(own)) > 1 for own in picks), "A tree's nodes all get the same columns.")
    expect.that(len(set(picks)) > 1, "Every tree gets the same draws of columns.")


@pytest.mark.exercise("random_forest")
def test_forest_follows_rng(student, rng):
    """The rows and the columns depend on rng, and on no other source of chance."""
    X, y = spies.numbered(30, 120, 3, rng)

    def draw(rng):
        tree = spies.grow(student.random_forest, X, y, 1, rng, nodes=1)[0]
        return [tree.rows, tree.picks[0]]

    spies.expect_follows(rng, draw)


def reweighted(student, weights, missed):
    return expect.sequence(student.reweight(np.array(weights), np.array(missed, dtype=bool)), 2)


@pytest.mark.exercise("reweight")
def test_one_miss_in_five(student):
    """Five rows of equal weight, of which one is missed: the handout's example."""
    weights, alpha = reweighted(student, [0.2] * 5, [0, 0, 0, 1, 0])
    expect.close(alpha, 0.6931, atol=1e-3, what="alpha")
    expect.close(weights, [0.125, 0.125, 0.125, 0.5, 0.125], atol=1e-3, what="the weights")


@pytest.mark.exercise("reweight")
def test_unequal_weights(student):
    """Rows of unequal weight, and a model that is worse than a coin."""
    weights, alpha = reweighted(student, [0.05, 0.1, 0.15, 0.2, 0.5], [0, 0, 0, 1, 1])
    expect.close(weights, [0.0833, 0.1667, 0.25, 0.1429, 0.3571], atol=1e-3, what="the weights")
    expect.close(alpha, -0.4236, atol=1e-3, what="alpha")


@pytest.mark.exercise("reweight")
def test_no_miss(student):
    """When nothing is missed, alpha is finite and positive and the weights stay as they were."""
    before = [0.0625, 0.0625, 0.125, 0.25, 0.5]
    weights, alpha = reweighted(student, before, [0] * 5)
    alpha = expect.array(alpha, (), what="alpha")
    expect.that(np.isfinite(alpha), "Alpha is not finite.")
    expect.that(alpha > 0, "Alpha is not positive.")
    weights = expect.array(weights, (5,), what="the weights")
    expect.that(np.allclose(weights, before, atol=1e-3), "The weights have changed.")


def boosted(student, m, n_rounds, rng):
    """Each model misses a tenth of the rows: ones that it saw least, and nobody missed yet."""

    def to_miss(rows, earlier):
        seen = np.bincount(rows, minlength=m)
        for past in earlier:
            seen[past.missed] = 10**6
        return np.argsort(seen, kind="stable")[: m // 10]

    rounds, alphas = spies.boost(student, *spies.numbered(m, 2, 2, rng), n_rounds, rng, to_miss)
    alphas = [expect.array(a, (), what="an alpha") for a in expect.sequence(alphas, what="alphas")]
    expect.that(
        not any(alpha > 5 for alpha in alphas[:1]),
        "A model that is right on its own sample, but not on X, gets the say of a perfect one.",
    )
    return rounds, alphas


@pytest.mark.exercise("boosting")
def test_boosting_samples(student, rng):
    """Round 1 has a bootstrap sample. The rows that it misses fill half of round 2's sample."""
    (first, second), _ = boosted(student, 200, 2, rng)
    spies.expect_bootstraps([first.rows], 200)
    spies.expect_size([second.rows], 200)
    # Hoeffding: 1e-9.
    surplus = np.isin(second.rows, first.missed).sum() - 100
    expect.that(surplus >= -spies.slack(200), "The rows that were missed are drawn too seldom.")
    expect.that(surplus <= spies.slack(200), "The rows that were missed are drawn too often.")


@pytest.mark.exercise("boosting")
def test_boosting_alphas(student, rng):
    """Each of three models misses 4 of 40 rows, all new. Those weigh less in every round."""
    _, alphas = boosted(student, 40, 3, rng)
    expect.close(alphas, [1.0986, 1.4166, 1.7483], atol=5e-3, what="the alphas")


@pytest.mark.exercise("boosting")
def test_boosting_follows_rng(student, rng):
    """The samples depend on rng, and on no other source of chance."""
    X, y = spies.numbered(30, 2, 2, rng)

    def draw(rng):
        rounds, _ = spies.boost(student, X, y, 2, rng, lambda _, past: slice(len(past), None, 5))
        return [np.concatenate([each.rows for each in rounds])]

    spies.expect_follows(rng, draw)


@pytest.mark.exercise("predict_boosted")
def test_one_strong_model(student):
    """One strong model outvotes two weak ones. Model b predicts what stands in column b of X."""
    models, X = voters([[1, 0, 1, 0], [0, 1, 1, 0], [0, 1, 0, 0]])
    labels = student.predict_boosted(models, np.array([1.2, 0.4, 0.45]), X)
    expect.equal(labels, np.array([1, 0, 1, 0]))


@pytest.mark.exercise("predict_boosted")
def test_every_way_that_five_can_vote(student):
    """Every way that five models can vote, one of them with a negative alpha."""
    models, X = voters(np.transpose(list(itertools.product([0, 1], repeat=5))))
    labels = student.predict_boosted(models, np.array([0.31, 1.27, -0.48, 0.83, 0.56]), X)
    expect.equal(labels, np.array([int(digit) for digit in "00010000111101110001000011110111"]))


@pytest.mark.exercise("leaf_weight")
def test_leaf_of_three_cats(student):
    """The handout's leaf of three cats, with lam = 1."""
    expect.close(student.leaf_weight(G[CATS], H[CATS], 1.0), 0.857143, atol=1e-4)


@pytest.mark.exercise("leaf_weight")
def test_leaf_of_unlike_rows(student):
    """A leaf whose rows differ in slope and in curvature, with lam = 2.5."""
    g, h = np.array([0.9, -0.2, 0.6, 0.3]), np.array([0.09, 0.16, 0.24, 0.21])
    expect.close(student.leaf_weight(g, h, 2.5), -0.5, atol=1e-4)


@pytest.mark.exercise("split_gain")
def test_cats_from_dogs(student):
    """The handout's split of three cats from two dogs, with lam = 1 and gamma = 0."""
    expect.close(student.split_gain(G, H, CATS, 1.0, 0.0), 0.920635, atol=1e-4)


@pytest.mark.exercise("split_gain")
def test_split_that_is_not_worth_its_fee(student):
    """A split of unlike rows whose gain is negative, with lam = 0.5 and gamma = 1.2."""
    g = np.array([0.9, -0.2, 0.6, 0.3, -0.7, 0.5])
    h = np.array([0.09, 0.16, 0.24, 0.21, 0.21, 0.25])
    left = np.array([True, False, True, False, False, False])
    expect.close(student.split_gain(g, h, left, 0.5, 1.2), -0.431180, atol=1e-4)


def slopes(student, n_rounds):
    X = np.array([[7.2, 0.8571, 1, 2], [15, -0.6667, 0.5, 2], [9.2, -0.6667, -2, 2]])
    return spies.descend(student, X, np.array([1, 0, 0]), n_rounds, 0.5)


@pytest.mark.exercise("gradient_boosting")
def test_one_round(student):
    """A single round for a cat and a dog, with a rate of 1 and a model of whole numbers."""
    X = np.array([[7.2, 1], [15, -1]])
    ((g, h),) = spies.descend(student, X, np.array([1, 0]), 1, rate=1, dtype=int)
    expect.close(g, [-0.5, 0.5], atol=1e-4, what="g in round 1")
    expect.close(h, [0.25, 0.25], atol=1e-4, what="h in round 1")


@pytest.mark.exercise("gradient_boosting")
def test_first_two_rounds(student):
    """A cat and two dogs, as in the handout. The first model predicts X[:, 1]."""
    (g, h), (next_g, next_h) = slopes(student, 2)
    expect.close(g, [-0.5, 0.5, 0.5], atol=1e-4, what="g in round 1")
    expect.close(h, [0.25, 0.25, 0.25], atol=1e-4, what="h in round 1")
    expect.close(next_g, [-0.3945, 0.4174, 0.4174], atol=2e-4, what="g in round 2")
    expect.close(next_h, [0.2389, 0.2432, 0.2432], atol=2e-4, what="h in round 2")


@pytest.mark.exercise("gradient_boosting")
def test_third_round(student):
    """The margins add up over the rounds. The first two models predict X[:, 1] and X[:, 2]."""
    g, h = slopes(student, 3)[-1]
    expect.close(g, [-0.2832, 0.4792, 0.2086], atol=2e-4, what="g in round 3")
    expect.close(h, [0.2030, 0.2496, 0.1651], atol=2e-4, what="h in round 3")
