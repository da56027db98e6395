"""Known mistakes. Each must lose marks, and be told apart from the others by the public checks."""

import math

import numpy as np
from ensembles import bootstrap_sample, majority_vote, reweight, sample_features

from autograder.checks.catalogue import mistake, spelling

# bootstrap_sample


@mistake("bootstrap_sample", nudge="What happens to a row after it has been drawn from the bag?")
def no_replacement(X, y, rng):
    """Rows are drawn without replacement, so the sample is the original data in some order."""
    drawn = rng.choice(len(y), len(y), replace=False)
    return X[drawn], y[drawn]


@mistake("bootstrap_sample", same_as="no_replacement")
def no_replacement_sorted(X, y, rng):
    drawn = np.sort(rng.permutation(len(y)))
    return X[drawn], y[drawn]


@mistake("bootstrap_sample", nudge="A row that is drawn twice should count twice.")
def repeats_removed(X, y, rng):
    """A row is kept at most once, so the sample shrinks by however many repeats were drawn."""
    drawn = np.unique(rng.integers(len(y), size=len(y)))
    return X[drawn], y[drawn]


@mistake("bootstrap_sample", nudge="The 63% counts different rows. How many draws are there?")
def too_few_rows(X, y, rng):
    """The sample has fewer rows than the data."""
    drawn = rng.integers(len(y), size=2 * len(y) // 3)
    return X[drawn], y[drawn]


@mistake("bootstrap_sample", nudge="Which rows are drawn is left to chance. Is their number?")
def bags_of_random_size(X, y, rng):
    """The number of rows in a sample changes from one draw to the next."""
    drawn = rng.integers(len(y), size=rng.integers(1, len(y) + 1))
    return X[drawn], y[drawn]


@mistake("bootstrap_sample", nudge="Which draw decides the label of the sample's first row?")
def rows_and_labels_apart(X, y, rng):
    """The rows and the labels do not come from the same draw, so they no longer match."""
    return rng.choice(X, len(y)), rng.choice(y, len(y))


@mistake("bootstrap_sample", nudge="Check both ends of the range. Is its upper limit included?")
def row_never_drawn(X, y, rng):
    """One of the rows can never be drawn."""
    drawn = rng.integers(len(y) - 1, size=len(y))
    return X[drawn], y[drawn]


@mistake("bootstrap_sample", nudge="Which of the arguments is there to be drawn from?")
def sample_ignores_rng(X, y, rng):
    """The draw does not come from `rng`, so the same seed does not repeat it."""
    drawn = np.random.randint(len(y), size=len(y))
    return X[drawn], y[drawn]


@mistake("bootstrap_sample", nudge="The caller has seeded `rng` already.")
def sample_has_fixed_seed(X, y, rng):
    """Every call gives the same sample, whatever `rng` is, as with a seed of your own."""
    drawn = np.random.default_rng(42).integers(len(y), size=len(y))
    return X[drawn], y[drawn]


# majority_vote


@spelling("majority_vote")
def right_majority_vote(votes):
    return np.array([np.bincount(column).argmax() for column in votes.T])


@mistake("majority_vote", nudge="With votes 0, 2 and 2, who should win? Labels are only names.")
def mean_of_labels(votes):
    """The labels are averaged, not counted."""
    return np.round(votes.mean(axis=0)).astype(int)


@mistake("majority_vote", same_as="mean_of_labels")
def mean_of_labels_unrounded(votes):
    return votes.mean(axis=0)


@mistake("majority_vote", same_as="mean_of_labels")
def mean_of_labels_rounded_down(votes):
    return votes.mean(axis=0).astype(int)


@mistake("majority_vote", same_as="mean_of_labels")
def mean_of_labels_above_half(votes):
    """The labels are added up or averaged, which can only decide between 0 and 1."""
    return (votes.mean(axis=0) > 0.5).astype(int)


@mistake("majority_vote", nudge="Labels have no order. Who wins the votes 0, 0, 1, 2, 3?")
def median_of_labels(votes):
    """The middle label wins, not the most frequent one."""
    return np.median(votes, axis=0)


@mistake("majority_vote", nudge="How many winners should there be: one a model, or one an example?")
def vote_along_wrong_axis(votes):
    """The vote is taken within each model's row, not among the models."""
    return np.array([np.bincount(column).argmax() for column in votes])


@mistake("majority_vote", nudge="Who won, and by how much, are different questions.")
def count_instead_of_label(votes):
    """It returns the winner's number of votes, not its label."""
    return np.array([np.bincount(column).max() for column in votes.T])


@mistake("majority_vote", nudge="What if nobody votes for label 0?")
def position_instead_of_label(votes):
    """It returns the winner's position among the labels that got votes, not the label itself."""
    return np.array([np.unique(column, return_counts=True)[1].argmax() for column in votes.T])


@mistake("majority_vote", nudge="Should one vote for 3 beat four votes for 0?")
def largest_label(votes):
    """The largest label wins, however few votes it has."""
    return votes.max(axis=0)


# bagging


@mistake("bagging", nudge="How often is a sample drawn, and how often should it be?")
def one_sample_for_all(X, y, learner, n_models, rng):
    """All the models come from one and the same sample."""
    rows, labels = bootstrap_sample(X, y, rng)
    return [learner(rows, labels) for _ in range(n_models)]


@mistake("bagging", nudge="If every model sees the same data, how will they differ?")
def no_resampling(X, y, learner, n_models, rng):
    """The learner is given the original data, not a bootstrap sample."""
    return [learner(X, y) for _ in range(n_models)]


@mistake("bagging", nudge="What do `X` and `y` hold when the loop comes round again?")
def sample_of_a_sample(X, y, learner, n_models, rng):
    """Each sample is drawn from the one before it, so ever fewer rows survive."""
    models = []
    for _ in range(n_models):
        X, y = bootstrap_sample(X, y, rng)
        models.append(learner(X, y))
    return models


@mistake("bagging", nudge="Shuffled data gives the same tree. What should make the samples differ?")
def bags_without_replacement(X, y, learner, n_models, rng):
    """Rows are drawn without replacement, so every model sees the same data in another order."""
    orders = [rng.permutation(len(y)) for _ in range(n_models)]
    return [learner(X[order], y[order]) for order in orders]


@mistake("bagging", nudge="A sample has two halves. Does the learner get both?")
def bag_with_wrong_labels(X, y, learner, n_models, rng):
    """The learner's rows and labels do not come from the same draw."""
    return [learner(bootstrap_sample(X, y, rng)[0], y) for _ in range(n_models)]


@mistake("bagging", nudge="Count the turns of the loop, and see what is inside it.")
def too_few_models(X, y, learner, n_models, rng):
    """The list has fewer than `n_models` models."""
    return [learner(*bootstrap_sample(X, y, rng)) for _ in range(1, n_models)]


@mistake("bagging", nudge="Which of the arguments is there to be drawn from?")
def bagging_ignores_rng(X, y, learner, n_models, rng):
    """The samples do not come from `rng`, so the same seed does not repeat them."""
    return [learner(*bootstrap_sample(X, y, np.random.default_rng())) for _ in range(n_models)]


@mistake("bagging", nudge="The caller has seeded `rng` already.")
def bagging_has_own_seeds(X, y, learner, n_models, rng):
    """The samples are the same whatever `rng` is, as with seeds of your own."""
    return [learner(*bootstrap_sample(X, y, np.random.default_rng(b))) for b in range(n_models)]


# predict_ensemble


@mistake("predict_ensemble", nudge="If the models say 0, 2 and 2, what should the ensemble say?")
def mean_of_predictions(models, X):
    """The predicted labels are averaged, not counted."""
    return np.round(np.mean([model(X) for model in models], axis=0))


@mistake("predict_ensemble", same_as="mean_of_predictions")
def mean_of_predictions_unrounded(models, X):
    return np.mean([model(X) for model in models], axis=0)


@mistake("predict_ensemble", same_as="mean_of_predictions")
def mean_of_predictions_rounded_down(models, X):
    return sum(model(X) for model in models) // len(models)


@mistake("predict_ensemble", same_as="mean_of_predictions")
def mean_of_predictions_above_half(models, X):
    """The predicted labels are added up or averaged, which can only decide between 0 and 1."""
    return np.mean([model(X) for model in models], axis=0) > 0.5


@mistake("predict_ensemble", nudge="Labels have no order. Who wins the votes 0, 0, 1, 2, 3?")
def median_of_predictions(models, X):
    """The middle label wins, not the most frequent one."""
    return np.median([model(X) for model in models], axis=0)


@mistake("predict_ensemble", nudge="In the table of votes, is a model a row or a column?")
def votes_transposed(models, X):
    """The vote is taken within each model's predictions, not among the models."""
    return majority_vote(np.column_stack([model(X) for model in models]))


@mistake("predict_ensemble", nudge="Does every model's answer reach the vote?")
def one_model_decides(models, X):
    """A single model decides, and the others are not heard."""
    return models[0](X)


@mistake("predict_ensemble", same_as="one_model_decides")
def last_model_decides(models, X):
    return models[-1](X)


# sample_features


@mistake("sample_features", nudge="What use is it to offer a node the same column twice?")
def features_with_replacement(n_features, rng):
    """Columns are drawn with replacement, so one can come up twice."""
    return rng.choice(n_features, math.isqrt(n_features))


@mistake("sample_features", nudge="The square root of 15 is 3.87. How many columns is that?")
def root_rounded_up(n_features, rng):
    """The square root can be rounded up, which gives a column too many."""
    return rng.choice(n_features, round(math.sqrt(n_features)), replace=False)


@mistake("sample_features", same_as="root_rounded_up")
def root_always_rounded_up(n_features, rng):
    return rng.choice(n_features, math.ceil(math.sqrt(n_features)), replace=False)


@mistake("sample_features", nudge="What are the numbers of the first and the last column?")
def features_out_of_range(n_features, rng):
    """An index can come up that is not one of 0 to `n_features - 1`."""
    return rng.choice(n_features, math.isqrt(n_features), replace=False) + 1


@mistake("sample_features", nudge="Check both ends of the range. Is its upper limit included?")
def feature_never_picked(n_features, rng):
    """One of the columns can never be picked."""
    return rng.choice(n_features - 1, math.isqrt(n_features), replace=False)


@mistake("sample_features", nudge="Should `rng` have a say in which columns come back?")
def always_the_same_features(n_features, rng):
    """Every call gives the same columns."""
    return np.arange(math.isqrt(n_features))


@mistake("sample_features", same_as="always_the_same_features")
def first_features_shuffled(n_features, rng):
    return rng.permutation(math.isqrt(n_features))


@mistake("sample_features", nudge="Which of the arguments is there to be drawn from?")
def features_ignore_rng(n_features, rng):
    """The draw does not come from `rng`, so the same seed does not repeat it."""
    return np.random.choice(n_features, math.isqrt(n_features), replace=False)


# random_forest


@mistake("random_forest", nudge="When is the draw made: before the learner starts, or as it asks?")
def features_per_tree(X, y, learner, n_models, rng):
    """The columns are drawn once and reused, so every node of a tree gets the same ones."""
    trees = []
    for _ in range(n_models):
        columns = sample_features(X.shape[1], rng)
        trees.append(learner(*bootstrap_sample(X, y, rng), lambda columns=columns: columns))
    return trees


@mistake("random_forest", same_as="features_per_tree")
def features_cut_from_the_data(X, y, learner, n_models, rng):
    """Columns are cut out of the data for a whole tree, so its nodes cannot pick their own."""
    trees = []
    for _ in range(n_models):
        rows, labels = bootstrap_sample(X, y, rng)
        trees.append(learner(rows[:, sample_features(X.shape[1], rng)], labels))
    return trees


@mistake("random_forest", nudge="The learner needs something that it can call again and again.")
def features_instead_of_function(X, y, learner, n_models, rng):
    """The learner is given a value, such as one draw of columns, in place of a function."""
    return [
        learner(*bootstrap_sample(X, y, rng), sample_features(X.shape[1], rng))
        for _ in range(n_models)
    ]


@mistake("random_forest", nudge="What does a forest give its learner that bagging does not?")
def no_pick_features(X, y, learner, n_models, rng):
    """The learner gets no `pick_features`, so its nodes choose among all the columns."""
    return [learner(*bootstrap_sample(X, y, rng)) for _ in range(n_models)]


def forest(samples, learner, pick_features):
    return [learner(rows, labels, pick_features) for rows, labels in samples]


def bags(X, y, count, rng):
    return [bootstrap_sample(X, y, rng) for _ in range(count)]


@mistake("random_forest", nudge="What use is it to offer a node the same column twice?")
def node_features_with_replacement(X, y, learner, n_models, rng):
    """A node's columns are drawn with replacement, so one can come up twice."""
    n = X.shape[1]
    return forest(bags(X, y, n_models, rng), learner, lambda: rng.choice(n, math.isqrt(n)))


@mistake("random_forest", nudge="Which number goes under the root? Mind rows and columns.")
def too_many_features(X, y, learner, n_models, rng):
    """A node is offered more columns than the square root of their number."""
    return forest(bags(X, y, n_models, rng), learner, lambda: sample_features(len(X), rng))


@mistake("random_forest", nudge="A forest is random in two ways. Which one is missing?")
def forest_without_resampling(X, y, learner, n_models, rng):
    """The trees are trained on the original data, not on bootstrap samples."""
    return forest([(X, y)] * n_models, learner, lambda: sample_features(X.shape[1], rng))


@mistake("random_forest", nudge="How often is a sample drawn, and how often should it be?")
def one_sample_for_all_trees(X, y, learner, n_models, rng):
    """All the trees come from one and the same sample."""
    return forest(bags(X, y, 1, rng) * n_models, learner, lambda: sample_features(X.shape[1], rng))


@mistake("random_forest", nudge="What do `X` and `y` hold when the loop comes round again?")
def forest_samples_its_samples(X, y, learner, n_models, rng):
    """Each sample is drawn from the one before it, so ever fewer rows survive."""
    trees, n = [], X.shape[1]
    for _ in range(n_models):
        X, y = bootstrap_sample(X, y, rng)
        trees.append(learner(X, y, lambda: sample_features(n, rng)))
    return trees


@mistake("random_forest", nudge="There are two kinds of draw. Do both use the argument?")
def forest_ignores_rng(X, y, learner, n_models, rng):
    """Some draw does not come from `rng`, so the same seed does not repeat the forest."""
    other = np.random.default_rng()
    return forest(bags(X, y, n_models, rng), learner, lambda: sample_features(X.shape[1], other))


# reweight


def error_of(weights, missed):
    return max(weights[missed].sum(), 1e-10)


def say(error):
    return np.log((1 - error) / error) / 2


def scale(weights, missed, on_missed, on_others, normalise=True):
    scaled = weights * np.exp(np.where(missed, on_missed, on_others))
    return scaled / scaled.sum() if normalise else scaled


@spelling("reweight")
def right_reweight(weights, missed):
    alpha = say(error_of(weights, missed))
    return scale(weights, missed, alpha, -alpha), alpha


@mistake(
    "reweight",
    part="the formula",
    nudge="Add up the weights that you return. What should they come to?",
)
def not_normalised(weights, missed):
    """The new weights are not scaled to sum to 1."""
    alpha = say(error_of(weights, missed))
    return scale(weights, missed, alpha, -alpha, normalise=False), alpha


@mistake("reweight", part="the formula", nudge="Which rows should the next model attend to?")
def missed_rows_shrink(weights, missed):
    """The signs in the update are swapped: the missed rows lose weight, and the others gain it."""
    alpha = say(error_of(weights, missed))
    return scale(weights, ~missed, alpha, -alpha), alpha


@mistake(
    "reweight",
    part="the formula",
    nudge="Should a model with few mistakes get a positive say, or a negative?",
)
def alpha_sign(weights, missed):
    """Alpha has the wrong sign."""
    alpha = -say(error_of(weights, missed))
    return scale(weights, missed, alpha, -alpha), alpha


@mistake("reweight", same_as="alpha_sign")
def alpha_sign_twice(weights, missed):
    alpha = say(error_of(weights, missed))
    return scale(weights, missed, alpha, -alpha), -alpha


@mistake(
    "reweight", part="the formula", nudge="Compare your alpha with the formula, factor by factor."
)
def alpha_not_halved(weights, missed):
    """Alpha is twice as large as it should be."""
    alpha = 2 * say(error_of(weights, missed))
    return scale(weights, missed, alpha, -alpha), alpha


@mistake("reweight", same_as="alpha_not_halved")
def alpha_not_halved_weights_right(weights, missed):
    alpha = 2 * say(error_of(weights, missed))
    return scale(weights, missed, alpha, 0), alpha


@mistake("reweight", part="the formula", nudge="Which logarithm does ln stand for?")
def alpha_log_base(weights, missed):
    """Alpha uses a logarithm to another base."""
    alpha = say(error_of(weights, missed)) / np.log(2)
    return scale(weights, missed, alpha, -alpha), alpha


@mistake("reweight", same_as="alpha_log_base")
def alpha_log_base_ten(weights, missed):
    alpha = say(error_of(weights, missed)) / np.log(10)
    return scale(weights, missed, alpha, -alpha), alpha


@mistake(
    "reweight", part="the formula", nudge="Is missing a heavy row as bad as missing a light one?"
)
def error_counts_rows(weights, missed):
    """The error is the share of rows that were missed, whatever they weigh."""
    alpha = say(max(missed.mean(), 1e-10))
    return scale(weights, missed, alpha, -alpha), alpha


@mistake(
    "reweight",
    part="the formula",
    nudge="There are two factors. Afterwards the missed rows should hold half.",
)
def one_side_scaled(weights, missed):
    """Only one of the two groups of rows is multiplied, so the weights move half as far."""
    alpha = say(error_of(weights, missed))
    return scale(weights, missed, alpha, 0), alpha


@mistake(
    "reweight",
    part="the formula",
    nudge="Should a row that was heavy before end up like one that was light?",
)
def old_weights_dropped(weights, missed):
    """The new weights are the factors alone, without the old weights."""
    alpha = say(error_of(weights, missed))
    return scale(1, missed, alpha, -alpha), alpha


@mistake(
    "reweight", part="the formula", nudge="What does the formula divide by when nothing is missed?"
)
def perfect_model_breaks(weights, missed):
    """A model that misses nothing leads to a division by zero."""
    alpha = say(weights[missed].sum())
    return scale(weights, missed, alpha, -alpha), alpha


@mistake("reweight", same_as="perfect_model_breaks")
def perfect_model_raises(weights, missed):
    alpha = say(float(weights[missed].sum()))
    return scale(weights, missed, alpha, -alpha), alpha


@mistake(
    "reweight",
    part="leaves its arguments alone",
    nudge="`*=` and `weights[...] =` write into the caller's array.",
)
def changes_the_weights(weights, missed):
    """The caller's `weights` are overwritten."""
    alpha = say(error_of(weights, missed))
    weights *= np.exp(np.where(missed, alpha, -alpha))
    return weights / weights.sum(), alpha


@mistake("reweight", same_as="changes_the_weights")
def changes_the_weights_twice(weights, missed):
    alpha = say(error_of(weights, missed))
    weights[:] = scale(weights, missed, alpha, -alpha)
    return weights, alpha


# boosting


def by_weight(weights, rng):
    return rng.choice(len(weights), len(weights), p=weights)


def on_original(weights, model, X, y, drawn):
    return reweight(weights, model(X) != y)


def adaboost(X, y, learner, n_rounds, rng, draw=by_weight, judge=on_original):
    weights, models, alphas = np.full(len(y), 1 / len(y)), [], []
    for _ in range(n_rounds):
        drawn = draw(weights, rng)
        models.append(learner(X[drawn], y[drawn]))
        weights, alpha = judge(weights, models[-1], X, y, drawn)
        alphas.append(alpha)
    return models, alphas


@spelling("boosting")
def right_boosting(*arguments):
    return adaboost(*arguments)


@mistake("boosting", nudge="How does the learner come to know which rows are heavy?")
def weights_ignored(*arguments):
    """The weights are kept up to date, but the rows are not drawn by them."""
    return adaboost(*arguments, draw=lambda w, rng: rng.integers(len(w), size=len(w)))


@mistake("boosting", same_as="weights_ignored")
def nothing_drawn(*arguments):
    """The learner is given the original data, so the weights never reach it."""
    return adaboost(*arguments, draw=lambda w, rng: np.arange(len(w)))


@mistake("boosting", nudge="If all m rows are drawn and none twice, what can the weights change?")
def rounds_without_replacement(*arguments):
    """Rows are drawn without replacement, so every round sees each row exactly once."""
    return adaboost(*arguments, draw=lambda w, rng: rng.choice(len(w), len(w), False, w))


@mistake("boosting", nudge="Which rows do the weights belong to?")
def error_on_the_resample(*arguments):
    """A model's misses are looked for among the drawn rows, not the original ones."""
    return adaboost(*arguments, judge=lambda w, f, X, y, i: reweight(w, f(X[i]) != y[i]))


@mistake("boosting", same_as="error_on_the_resample")
def resample_against_original_labels(*arguments):
    return adaboost(*arguments, judge=lambda w, f, X, y, i: reweight(w, f(X[i]) != y))


@mistake("boosting", same_as="error_on_the_resample")
def misses_picked_by_the_resample(*arguments):
    return adaboost(*arguments, judge=lambda w, f, X, y, i: reweight(w, (f(X) != y)[i]))


@mistake("boosting", nudge="What should one round hand on to the next?")
def weights_never_change(*arguments):
    """Every round starts from equal weights: the new ones are not carried on."""
    return adaboost(*arguments, judge=lambda w, f, X, y, i: (w, reweight(w, f(X) != y)[1]))


@mistake("boosting", nudge="In round 2, is every miss equally bad?")
def error_without_weights(*arguments):
    """Each round's error is measured as if all the rows weighed the same."""
    return adaboost(*arguments, judge=lambda w, f, X, y, i: reweight(0 * w + w.mean(), f(X) != y))


@mistake("boosting", nudge="What does True stand for in the mask?")
def hits_instead_of_misses(*arguments):
    """The rows that a model gets right are taken for its misses, which turns the alphas round."""
    return adaboost(*arguments, judge=lambda w, f, X, y, i: reweight(w, f(X) == y))


@mistake("boosting", nudge="Which of the arguments is there to be drawn from?")
def boosting_ignores_rng(*arguments):
    """The samples do not come from `rng`, so the same seed does not repeat them."""
    return adaboost(*arguments, draw=lambda w, rng: by_weight(w, np.random))


# predict_boosted


def said(models, X):
    return np.array([model(X) for model in models])


@spelling("predict_boosted")
def right_predict_boosted(models, alphas, X):
    scores = alphas @ (2 * said(models, X) - 1)
    return scores > 0


@mistake("predict_boosted", nudge="Should a strong model and a weak one count the same?")
def unweighted_vote(models, alphas, X):
    """Every model has one vote, and the alphas are not used."""
    scores = np.ones(len(alphas)) @ (2 * said(models, X) - 1)
    return scores > 0


@mistake("predict_boosted", nudge="What does a model that says 0 do to your score?")
def zero_votes_count_nothing(models, alphas, X):
    """Votes for 0 add nothing to the score, where they should pull it down."""
    scores = alphas @ said(models, X)
    return scores > 0


@mistake("predict_boosted", same_as="zero_votes_count_nothing")
def zero_votes_count_nothing_cut_at_half(models, alphas, X):
    scores = alphas @ said(models, X)
    return scores > 0.5


@mistake("predict_boosted", nudge="Which two labels does the data have?")
def signs_instead_of_labels(models, alphas, X):
    """It returns -1 and +1, not 0 and 1."""
    scores = alphas @ (2 * said(models, X) - 1)
    return 2 * (scores > 0) - 1


@mistake("predict_boosted", nudge="One step is left after the sum.")
def scores_instead_of_labels(models, alphas, X):
    """It returns the scores, not the labels."""
    scores = alphas @ (2 * said(models, X) - 1)
    return scores * 1.0


@mistake("predict_boosted", nudge="What is the score when the two sides are level?")
def score_cut_at_half(models, alphas, X):
    """The score has to pass a level above zero, such as 0.5, before a row is called 1."""
    scores = alphas @ (2 * said(models, X) - 1)
    return scores > 0.5


@mistake("predict_boosted", nudge="If every model says 1, what should the ensemble say?")
def labels_swapped(models, alphas, X):
    """The sign is the wrong way round, so every prediction is the opposite label."""
    scores = alphas @ (2 * said(models, X) - 1)
    return scores < 0


# leaf_weight


@spelling("leaf_weight")
def right_leaf_weight(g, h, lam):
    return -g.sum() / (h.sum() + lam)


@mistake("leaf_weight", nudge="If the slope is positive, which way lowers the loss?")
def leaf_sign(g, h, lam):
    """The value has the wrong sign, so the leaf steps up the loss."""
    return g.sum() / (h.sum() + lam)


@mistake("leaf_weight", nudge="Which argument holds a leaf back from a large step?")
def leaf_without_lam(g, h, lam):
    """`lam` is not used."""
    return -g.sum() / h.sum()


@mistake("leaf_weight", nudge="Should `lam` hold back a leaf of 100 rows as much as one of 2?")
def lam_for_every_row(g, h, lam):
    """`lam` counts once for every row, as when it is inside the sum or the sums are means."""
    return -g.sum() / (h.sum() + lam * len(h))


@mistake("leaf_weight", nudge="Division comes before addition.")
def lam_outside_the_fraction(g, h, lam):
    """`lam` is added to the whole fraction, not to its denominator."""
    return -g.sum() / h.sum() + lam


@mistake("leaf_weight", nudge="Which comes first, the sums or the division?")
def ratio_for_every_row(g, h, lam):
    """Each row is divided on its own, and the results are added up."""
    return -(g / (h + lam)).sum()


# split_gain


def three_terms(term, g, h, left):
    return term(g[left], h[left]), term(g[~left], h[~left]), term(g, h)


def qualities(g, h, left, lam, square=lambda g: g.sum() ** 2):
    return three_terms(lambda g, h: square(g) / (h.sum() + lam), g, h, left)


@spelling("split_gain")
def right_split_gain(g, h, left, lam, gamma):
    on_left, on_right, whole = qualities(g, h, left, lam)
    return (on_left + on_right - whole) / 2 - gamma


@mistake("split_gain", nudge="Compare each denominator with the formula.")
def gain_without_lam(g, h, left, lam, gamma):
    """`lam` is missing from one or more of the denominators."""
    on_left, on_right, whole = qualities(g, h, left, 0)
    return (on_left + on_right - whole) / 2 - gamma


@mistake("split_gain", same_as="gain_without_lam")
def parent_without_lam(g, h, left, lam, gamma):
    on_left, on_right, _ = qualities(g, h, left, lam)
    return (on_left + on_right - g.sum() ** 2 / h.sum()) / 2 - gamma


@mistake("split_gain", nudge="What does the extra leaf cost?")
def gamma_forgotten(g, h, left, lam, gamma):
    """`gamma` is not taken off."""
    on_left, on_right, whole = qualities(g, h, left, lam)
    return (on_left + on_right - whole) / 2


@mistake("split_gain", nudge="See where the bracket closes.")
def gamma_halved(g, h, left, lam, gamma):
    """`gamma` is halved along with the rest."""
    on_left, on_right, whole = qualities(g, h, left, lam)
    return (on_left + on_right - whole - gamma) / 2


@mistake("split_gain", nudge="Should a higher fee make a split look better?")
def gamma_added(g, h, left, lam, gamma):
    """`gamma` is added, not taken off."""
    on_left, on_right, whole = qualities(g, h, left, lam)
    return (on_left + on_right - whole) / 2 + gamma


@mistake("split_gain", nudge="What stands in front of the bracket?")
def gain_not_halved(g, h, left, lam, gamma):
    """The three fractions are not halved."""
    on_left, on_right, whole = qualities(g, h, left, lam)
    return on_left + on_right - whole - gamma


@mistake("split_gain", nudge="A gain compares after with before. What was there before?")
def parent_not_subtracted(g, h, left, lam, gamma):
    """The term for the unsplit node is not taken away."""
    on_left, on_right, whole = qualities(g, h, left, lam)
    return (on_left + on_right - 0 * whole) / 2 - gamma


@mistake("split_gain", same_as="parent_not_subtracted")
def parent_added(g, h, left, lam, gamma):
    on_left, on_right, whole = qualities(g, h, left, lam)
    return (on_left + on_right + whole) / 2 - gamma


@mistake("split_gain", nudge="Which of the two is the fee for a split?")
def swapped_parameters(g, h, left, lam, gamma):
    """`lam` and `gamma` are used in each other's places."""
    on_left, on_right, whole = qualities(g, h, left, gamma)
    return (on_left + on_right - whole) / 2 - lam


@mistake("split_gain", nudge="Opposite slopes in one leaf should cancel. Do yours?")
def squared_before_summing(g, h, left, lam, gamma):
    """The slopes are squared first and summed afterwards."""
    on_left, on_right, whole = qualities(g, h, left, lam, square=lambda g: g @ g)
    return (on_left + on_right - whole) / 2 - gamma


@mistake("split_gain", nudge="It is the learner that decides what to do about a poor split.")
def gain_never_negative(g, h, left, lam, gamma):
    """A negative gain is turned into 0."""
    on_left, on_right, whole = qualities(g, h, left, lam)
    return max((on_left + on_right - whole) / 2 - gamma, 0)


# gradient_boosting


def log_loss(margin, y):
    p = 1 / (1 + np.exp(-margin))
    return p - y, p * (1 - p)


def descend(X, y, learner, n_rounds, rate, slopes=log_loss, start=0.0, kept=1):
    margin, models = np.full(len(y), start), []
    for _ in range(n_rounds):
        models.append(learner(X, *slopes(margin, y)))
        margin = (kept * margin + rate * models[-1](X)).astype(margin.dtype)
    return models


@spelling("gradient_boosting")
def right_gradient_boosting(X, y, learner, n_rounds, rate):
    return descend(X, y, learner, n_rounds, rate)


@mistake("gradient_boosting", nudge="How much of each model's output should be added?")
def rate_forgotten(X, y, learner, n_rounds, rate):
    """`rate` is not used, so every step is taken in full."""
    return descend(X, y, learner, n_rounds, 1)


@mistake("gradient_boosting", nudge="Should a positive output raise `p`, or lower it?")
def step_the_wrong_way(X, y, learner, n_rounds, rate):
    """A sign is wrong in the step or in the sigmoid, so the probabilities move the wrong way."""
    return descend(X, y, learner, n_rounds, -rate)


@mistake("gradient_boosting", nudge="What does round 2 know of the first model?")
def margin_never_moves(X, y, learner, n_rounds, rate):
    """Every round gets the first round's `g` and `h`."""
    return descend(X, y, learner, n_rounds, 0)


@mistake("gradient_boosting", nudge="Print the `dtype` of your margins. Can it hold 0.43?")
def integer_margins(X, y, learner, n_rounds, rate):
    """The margins cannot hold fractions, as in an array of integers."""
    return descend(X, y, learner, n_rounds, rate, start=0)


@mistake("gradient_boosting", same_as="integer_margins")
def integer_margins_added_in_place(X, y, learner, n_rounds, rate):
    margin, models = np.zeros_like(y), []
    for _ in range(n_rounds):
        models.append(learner(X, *log_loss(margin, y)))
        margin += rate * models[-1](X)
    return models


@mistake("gradient_boosting", nudge="In round 3, how many models should the margins hold?")
def margin_replaced(X, y, learner, n_rounds, rate):
    """The margins hold only the latest model's output, not the sum so far."""
    return descend(X, y, learner, n_rounds, rate, kept=0)


@mistake(
    "gradient_boosting", nudge="Before any model, the probability is 0.5. What margin is that?"
)
def margin_starts_at_half(X, y, learner, n_rounds, rate):
    """The margins start at 0.5."""
    return descend(X, y, learner, n_rounds, rate, start=0.5)


@mistake("gradient_boosting", nudge="What does the handout start from, whatever the labels are?")
def margin_starts_at_log_odds(X, y, learner, n_rounds, rate):
    """The margins start at the log odds of the labels."""
    return descend(X, y, learner, n_rounds, rate, start=np.log(y.mean() / (1 - y.mean())))


@mistake("gradient_boosting", nudge="For a row labelled 1, does a larger margin raise the loss?")
def slope_sign(X, y, learner, n_rounds, rate):
    """`g` has the wrong sign."""
    return descend(
        X, y, learner, n_rounds, rate, slopes=lambda F, y: (-log_loss(F, y)[0], log_loss(F, y)[1])
    )


@mistake("gradient_boosting", nudge="A margin can be any number. Can a probability?")
def margin_as_probability(X, y, learner, n_rounds, rate):
    """The margin is used as if it were the probability."""
    return descend(X, y, learner, n_rounds, rate, slopes=lambda F, y: (F - y, F * (1 - F)))


@mistake("gradient_boosting", nudge="Look at the order of the learner's arguments.")
def slope_and_curvature_swapped(X, y, learner, n_rounds, rate):
    """The learner gets `h` in the place of `g`."""
    return descend(X, y, learner, n_rounds, rate, slopes=lambda F, y: log_loss(F, y)[::-1])


@mistake("gradient_boosting", nudge="The log loss bends less where the model is sure.")
def curvature_of_one(X, y, learner, n_rounds, rate):
    """`h` is 1 for every row, as it would be for squared error."""
    return descend(
        X, y, learner, n_rounds, rate, slopes=lambda F, y: (log_loss(F, y)[0], np.ones(len(y)))
    )


@mistake("gradient_boosting", nudge="The rate belongs in the margins. Whoever predicts applies it.")
def models_scaled(X, y, learner, n_rounds, rate):
    """The returned models predict other values than the learner's, as when scaled by the rate."""
    models = descend(X, y, learner, n_rounds, rate)
    return [lambda X, model=model: rate * model(X) for model in models]
