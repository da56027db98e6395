"""The hidden checks.

Each bound on bad luck is worked out where it is used, most of them in spies.py. They add up to
under 2e-7: 3e-8 for each of two `expect_varied_pairs`, and at most 3e-9 for each of under 30 more.
"""

import itertools
import math

import ensembles as reference
import numpy as np
import pytest
import spies

from autograder.checks import expect


def ballots(rng, n_models, m, classes):
    return rng.integers(classes, size=(n_models, m))


def voters(votes, rng):
    """Models, and rows X on which they cast these votes. A spare column keeps X from being them."""
    X = np.column_stack([rng.random(votes.shape[1]), votes.T])
    return [spies.reader(b + 1, X) for b in range(len(votes))], X


def expect_winners(result, votes):
    winners = expect.array(result, votes.shape[1:])
    most = (votes[:, None] == votes).sum(axis=0).max(axis=0)
    expect.equal((votes == winners).sum(axis=0), most)


def are_varied(pairs):
    """Draws of two columns out of four. Five of the six pairs hold every column."""
    return len(set(pairs)) >= 5


def expect_varied_pairs(pairs):
    """50 or more draws, or as many as `are_varied`."""
    # Union bound over the ways for two pairs to be absent: 15 (4/6)^50 < 3e-8.
    expect.that(are_varied(pairs), "Some columns are never picked together.")


@pytest.mark.exercise("bootstrap_sample")
def test_sample_statistics(student, rng):
    """A sample has m rows with their own labels, drawn evenly and with replacement."""
    X, y = spies.numbered(1000, 3, 4, rng)
    spies.expect_bootstraps([spies.bootstrap(student, X, y, rng)], 1000)


@pytest.mark.exercise("bootstrap_sample")
def test_sample_reaches_every_row(student, rng):
    """Every row can be drawn, the first and the last included, and rows get left out."""
    X, y = spies.numbered(3, 5, 3, rng)
    samples = spies.gather(
        lambda: [spies.bootstrap(student, X, y, rng)], spies.show_all_three_rows, 18
    )
    spies.expect_all_three_rows(samples)


@pytest.mark.exercise("bootstrap_sample")
def test_sample_is_fair_to_the_ends(student, rng):
    """The first and the last row are as likely as the others."""
    m = 20
    X, y = spies.numbered(m, 2, 2, rng)
    # Rounding a uniform number halves both ends' chances. Wald's sequential test of that against
    # a fair draw takes about 25 calls. Its false failure is 1e-9, by Ville's inequality.
    fair, halved, odds = 2 / m, 1 / (m - 1), 1.0
    while odds > 1e-4:
        rows = spies.bootstrap(student, X, y, rng)
        spies.expect_size([rows], m)
        ends = np.count_nonzero((rows == 0) | (rows == m - 1))
        odds *= (halved / fair) ** ends * ((1 - halved) / (1 - fair)) ** (m - ends)
        expect.that(odds < 1e9, "The first and the last row are drawn too seldom.")


@pytest.mark.exercise("bootstrap_sample")
def test_sample_follows_rng(student, rng):
    """The same seed gives the same sample. Another seed, or a second call, gives a new one."""
    X, y = spies.numbered(31, 1, 2, rng)
    spies.expect_follows(rng, lambda rng: [spies.bootstrap(student, X, y, rng)])


@pytest.mark.exercise("majority_vote")
def test_most_votes_win(student, rng):
    """A label with the most votes wins, among two classes or many, with ties or without."""
    for votes in (ballots(rng, 4, 40, 2), ballots(rng, 9, 80, 4), ballots(rng, 30, 30, 3)):
        expect_winners(student.majority_vote(votes), votes)
    votes = np.array([0, 7, 31, 140])[ballots(rng, 5, 60, 4)]
    expect_winners(student.majority_vote(votes), votes)


@pytest.mark.exercise("majority_vote")
def test_smallest_votes(student, rng):
    """There may be a single model, or a single example."""
    for votes in (rng.permutation(6)[None], rng.permutation([0, 0, 1, 3, 3, 3])[:, None]):
        expect_winners(student.majority_vote(votes), votes)


@pytest.mark.exercise("bagging")
def test_bagging_statistics(student, rng):
    """Each of the n_models models is trained on a new bootstrap sample of the original data."""
    X, y = spies.numbered(400, 3, 4, rng)
    spies.expect_bootstraps([tree.rows for tree in spies.grow(student.bagging, X, y, 6, rng)], 400)


@pytest.mark.exercise("bagging")
def test_bagging_reaches_every_row(student, rng):
    """Every row can be drawn, and there may be more models than rows."""
    X, y = spies.numbered(3, 5, 3, rng)

    def draw():
        return [tree.rows for tree in spies.grow(student.bagging, X, y, 4, rng)]

    spies.expect_all_three_rows(spies.gather(draw, spies.show_all_three_rows, 18))


@pytest.mark.exercise("bagging")
def test_bagging_follows_rng(student, rng):
    """The same seed gives the same samples. Another seed, or a second call, gives new ones."""
    X, y = spies.numbered(31, 2, 2, rng)
    spies.expect_follows(rng, lambda rng: [spies.grow(student.bagging, X, y, 1, rng)[0].rows])


@pytest.mark.exercise("predict_ensemble")
def test_every_model_has_one_vote(student, rng):
    """Every model has one vote, and a label with the most votes wins."""
    for votes in (ballots(rng, 4, 120, 3), np.array([0, 7, 31, 140])[ballots(rng, 5, 80, 4)]):
        expect_winners(student.predict_ensemble(*voters(votes, rng)), votes)


@pytest.mark.exercise("predict_ensemble")
def test_smallest_ensembles(student, rng):
    """There may be a single model, a single row, or as many models as rows."""
    square = rng.permutation(5)[[[0, 1, 1], [0, 2, 2], [3, 1, 3]]]
    for votes in (rng.permutation(6)[None], rng.permutation([0, 3, 3])[:, None], square):
        expect_winners(student.predict_ensemble(*voters(votes, rng)), votes)


@pytest.mark.exercise("sample_features")
def test_number_of_features(student, rng):
    """The number of columns is the square root rounded down, from one feature upwards."""
    root = int(rng.integers(12, 30))
    for n in (1, 2, 3, 8, 9, root**2 - 1, root**2):
        spies.subset(student.sample_features(n, rng), n, math.isqrt(n))


@pytest.mark.exercise("sample_features")
def test_features_vary(student, rng):
    """No column is picked twice in a draw, and any column can be picked with any other."""
    # Drawing with replacement shows most often among many columns: in 38% of these draws.
    for _ in range(18):
        spies.subset(student.sample_features(400, rng), 400, 20)
    pairs = spies.gather(
        lambda: [spies.subset(student.sample_features(4, rng), 4, 2)], are_varied, 50
    )
    expect_varied_pairs(pairs)


@pytest.mark.exercise("sample_features")
def test_features_follow_rng(student, rng):
    """The same seed gives the same columns. Another seed, or a second call, gives new ones."""
    spies.expect_follows(rng, lambda rng: [spies.picked(student.sample_features(130, rng))])


@pytest.mark.exercise("random_forest")
def test_forest_statistics(student, rng):
    """Each tree has a new bootstrap sample with all the columns, and each node a fresh subset."""
    X, y = spies.numbered(200, 36, 4, rng)
    trees = spies.grow(student.random_forest, X, y, 5, rng, nodes=3)
    spies.expect_bootstraps([tree.rows for tree in trees], 200)
    picks = [spies.subset(pick, 36, 6) for tree in trees for pick in tree.picks]
    # Eight of 15 draws must repeat an earlier one. Union bound: C(15, 8) (14/C(36, 6))^8 < 1e-30.
    expect.that(spies.mostly_different(picks), "The nodes get the same columns.")


@pytest.mark.exercise("random_forest")
def test_forest_reaches_everything(student, rng):
    """Every row and every column can be drawn, and no node is offered a column twice."""
    X, y = spies.numbered(3, 4, 3, rng)

    def pairs(trees):
        return [spies.subset(pick, 4, 2) for tree in trees for pick in tree.picks]

    def enough(trees):
        return are_varied(pairs(trees)) and spies.show_all_three_rows([tree.rows for tree in trees])

    trees = spies.gather(
        lambda: spies.grow(student.random_forest, X, y, 4, rng, nodes=5), enough, 18
    )
    spies.expect_all_three_rows([tree.rows for tree in trees])
    expect_varied_pairs(pairs(trees))


@pytest.mark.exercise("random_forest")
def test_forest_follows_rng(student, rng):
    """The same seed gives the same rows and columns. Another seed, or a second call, does not."""
    X, y = spies.numbered(31, 143, 2, rng)

    def draw(rng):
        (tree,) = spies.grow(student.random_forest, X, y, 1, rng, nodes=1)
        return [tree.rows, sorted(spies.subset(tree.picks[0], 143, 11))]

    spies.expect_follows(rng, draw)


@pytest.mark.exercise("reweight")
def test_reweight_formula(student, rng):
    """Alpha and the weights follow the formulas, for small errors and for ones above a half."""
    for error in np.array([0.004, 0.15, 0.4, 0.75]) * rng.uniform(0.9, 1.1, 4):
        missed = rng.permutation(np.arange(12) < 3)
        before = rng.uniform(1, 5, 12)
        before[missed] *= error / before[missed].sum()
        before[~missed] *= (1 - error) / before[~missed].sum()
        weights, alpha = expect.sequence(student.reweight(before, missed), 2)
        right_weights, right_alpha = reference.reweight(before, missed)
        # Room for an epsilon of up to 1e-4 that is added to the error.
        room = 2e-4 / min(error, 1 - error)
        expect.close(alpha, right_alpha, atol=room)
        expect.close(weights, right_weights, rtol=2 * room)


@pytest.mark.exercise("reweight")
def test_perfect_model(student, rng):
    """When nothing is missed, alpha is finite and positive and the weights stay as they were."""
    before = rng.dirichlet(np.full(7, 2))
    weights, alpha = expect.sequence(student.reweight(before, np.zeros(7, dtype=bool)), 2)
    expect.that(expect.number(alpha) > 0, "Alpha is not positive.")
    expect.close(weights, before, rtol=1e-3)


@pytest.mark.exercise("boosting")
def test_boosting_rounds(student, rng):
    """Each round draws m rows by the current weights, and its alpha is from the original rows."""
    m = 300
    weights, misses, alphas = [np.full(m, 1 / m)], [], []
    # No weight in use passes 0.25, so each error lies between 0.09 and its ceiling.
    for ceiling in (0.1, 0.2, 0.15, 0.45):
        order = rng.permutation(m)
        misses.append(np.isin(np.arange(m), order[weights[-1][order].cumsum() <= ceiling]))
        after, alpha = reference.reweight(weights[-1], misses[-1])
        weights.append(after)
        alphas.append(alpha)
    X, y = spies.numbered(m, 3, 2, rng)
    rounds, said = spies.boost(student, X, y, 4, rng, lambda _, past: misses[len(past) % 4])
    expect.close(said, alphas, atol=2e-3)
    spies.expect_bootstraps([rounds[0].rows], m)
    spies.expect_size([each.rows for each in rounds], m)
    for each, chances in zip(rounds[1:], weights[1:-1], strict=True):
        spies.expect_drawn_by(each.rows, chances, "The rows are not drawn by their weights.")


@pytest.mark.exercise("boosting")
def test_boosting_follows_rng(student, rng):
    """The same seed gives the same samples. Another seed, or a second call, gives new ones."""
    X, y = spies.numbered(31, 2, 2, rng)

    def draw(rng):
        # Two rounds, because the first may be drawn in another way than the rest.
        rounds, _ = spies.boost(student, X, y, 2, rng, lambda _, past: slice(len(past), None, 5))
        return [np.concatenate([each.rows for each in rounds])]

    spies.expect_follows(rng, draw)


def expect_weighted_vote(student, votes, alphas, rng):
    models, X = voters(votes, rng)
    labels = student.predict_boosted(models, alphas, X)
    expect.equal(labels, reference.predict_boosted(models, alphas, X))


@pytest.mark.exercise("predict_boosted")
def test_votes_count_by_alpha(student, rng):
    """Each model counts by its alpha, whether that is large, small or negative."""
    every_vote = np.array(list(itertools.product([0, 1], repeat=5)))
    # The whole numbers have an odd sum, so no score is 0 and some are as near to it as can be.
    # The sum is positive, as the handout promises, so that a weighted average is right too.
    for parts, scale in (([9, 7, 4, 2, -3], 1e-3), ([11, 2, 3, 3, 4], 3), ([8, 1, 6, 5, 3], 0.1)):
        alphas = rng.permutation(parts) * scale * rng.uniform(0.8, 1.2)
        expect_weighted_vote(student, rng.permutation(every_vote).T, alphas, rng)


@pytest.mark.exercise("predict_boosted")
def test_smallest_weighted_votes(student, rng):
    """There may be a single model, a single row, or as many models as rows."""
    for votes in ([[0, 1, 1, 0]], [[0], [1]], [[1, 0], [1, 1]], [[0, 0], [1, 0]]):
        alphas = rng.uniform(0.2, 0.3) * np.arange(1, len(votes) + 1)
        expect_weighted_vote(student, np.array(votes), alphas, rng)


def slopes_and_curvatures(rng, m, centre):
    return rng.uniform(centre - 0.7, centre + 0.7, m), rng.uniform(0.05, 0.25, m)


@pytest.mark.exercise("leaf_weight")
def test_leaf_formula(student, rng):
    """The formula holds for one row or many, for either sign, and with lam zero or not."""
    for m, centre, lam in ((1, 0.8, 0.3), (6, -0.8, 0), (25, 0.3, 4), (9, -0.3, 1.5)):
        g, h = slopes_and_curvatures(rng, m, centre)
        lam *= rng.uniform(0.8, 1.2)
        expect.close(student.leaf_weight(g, h, lam), reference.leaf_weight(g, h, lam), rtol=2e-4)


def expect_gain(student, *arguments):
    expect.close(
        student.split_gain(*arguments), reference.split_gain(*arguments), rtol=2e-4, atol=2e-4
    )


@pytest.mark.exercise("split_gain")
def test_gain_formula(student, rng):
    """The formula holds for uneven sides, with lam or gamma zero or not, and below zero."""
    for m, on_left, lam, gamma in ((20, 6, 0, 0.5), (9, 8, 2.5, 0), (14, 1, 0.4, 60)):
        g, h = slopes_and_curvatures(rng, m, 0.3)
        left = rng.permutation(np.arange(m) < on_left)
        expect_gain(student, g - 1.1 * left, h, left, *rng.uniform(0.8, 1.2, 2) * [lam, gamma])


@pytest.mark.exercise("split_gain")
def test_useless_splits(student, rng):
    """The formula still holds when the two sides are alike, and when one is empty."""
    g, h = (np.tile(values, 2) for values in slopes_and_curvatures(rng, 3, 0.8))
    for on_left in (0, 3, 6):
        expect_gain(student, g, h, np.arange(6) < on_left, 1.5, 0.25)


@pytest.mark.exercise("gradient_boosting")
def test_slopes_in_every_round(student, rng):
    """In every round the learner gets the right g and h, and its models come back in order."""
    for m, n_rounds, rate in ((12, 5, rng.uniform(0.2, 0.4)), (7, 3, 1.5), (5, 1, 0.1)):
        X, y = rng.uniform(-2, 2, (m, n_rounds + 1)), rng.permutation(np.arange(m) % 3 // 2)
        X[0] = 1.9  # one row's probability comes near to 1
        given = spies.descend(student, X, y, n_rounds, rate)
        for mine, right in zip(given, spies.descend(reference, X, y, n_rounds, rate), strict=True):
            expect.close(mine[0], right[0], atol=1e-4)
            expect.close(mine[1], right[1], atol=1e-4)
