"""What the checks are made of: learners that note what they are given, and tests of random draws.

There is nothing to write or to use here.
"""

from collections import namedtuple

import numpy as np

from autograder.checks import expect

Tree = namedtuple("Tree", "rows picks")
Round = namedtuple("Round", "rows missed asked")


def slack(draws):
    """How far a count over independent draws may stray from its mean.

    Hoeffding's, McDiarmid's and the Dvoretzky-Kiefer-Wolfowitz (DKW) inequality each bound the
    chance of straying by t with 2 exp(-2 t^2 / draws). This t makes that 1e-9.
    """
    return np.sqrt(draws * np.log(2 / 1e-9) / 2)


def numbered(m, n, classes, rng):
    """Data whose first column rises, so that a row can be told wherever it turns up."""
    X = rng.integers(400, size=(m, n)) / 4
    X[:, 0] = np.arange(m) + 0.5
    return X, rng.permutation(np.arange(m) % classes)


def table(rows, like, what):
    """`rows` as a table with the columns of `like`. A single row will do."""
    if isinstance(rows, np.ndarray) and rows.shape == like.shape[1:]:
        rows = rows[None]
    if isinstance(rows, np.ndarray) and (rows.shape[1:], rows.dtype) == (like.shape[1:], float):
        return rows  # work that loops over the rows comes here thousands of times
    rows = expect.array(rows, (None, None), what=what)
    expect.that(rows.shape[1] == like.shape[1], f"The columns of {what} are not those of X.")
    return rows


def row_numbers(rows, X, what):
    rows = table(rows, X, what)
    numbers = X[:-1, 0].searchsorted(rows[:, 0])
    found = X.take(numbers, axis=0)
    if rows.tobytes() != found.tobytes():  # the quick way to see that they are equal
        expect.that(np.array_equal(rows, found), f"Some of {what} are not rows of X.")
    return numbers


def sampled_rows(rows, labels, X, y):
    """The row numbers of a sample, in which each row must have kept its label."""
    numbers = row_numbers(rows, X, "the sample's rows")
    labels = expect.array(labels, (None,), what="the sample's labels")
    expect.that(len(labels) == len(numbers), "The sample's rows and labels differ in number.")
    expect.that((labels == y[numbers]).all(), "Some rows have another row's label.")
    return numbers


def bootstrap(student, X, y, rng):
    return sampled_rows(*expect.sequence(student.bootstrap_sample(X, y, rng), 2), X, y)


def expect_size(samples, m):
    sizes = {len(rows) for rows in samples}
    if len(sizes) > 1:
        repeats = any(len(set(rows)) < len(rows) for rows in samples)
        # This only picks the words: dropping a sample's repeats leaves about 63% of the rows.
        is_thinned = not repeats and all(abs(size - 0.632 * m) < 1.5 * m**0.5 for size in sizes)
        expect.that(
            not is_thinned, "No row comes twice, and the sample's size changes from draw to draw."
        )
    expect.that(len(sizes) == 1, "The sample's size changes from draw to draw.")
    expect.that(min(sizes) >= m, "The sample has fewer rows than X.")
    expect.that(max(sizes) <= m, "The sample has more rows than X.")


def mostly_different(things):
    """Not all: work that gives each model a seed below 1000, say, will now and then repeat one."""
    return len(set(things)) > len(things) / 2


def expect_drawn_by(rows, chances, reason):
    # DKW, on the running totals from the lightest row to the heaviest: 1e-9.
    surplus = np.bincount(rows, minlength=len(chances)) - len(rows) * chances
    running = np.cumsum(surplus[np.argsort(chances, kind="stable")])
    expect.that(np.abs(running).max() <= slack(len(rows)), reason)


def expect_bootstraps(samples, m):
    """Independent bootstrap samples of 200 rows or more. False failure: 3e-9 for each."""
    expect_size(samples, m)
    usual = m * (1 - (1 - 1 / m) ** m)
    present = [frozenset(rows.tolist()) for rows in samples]
    for rows, kept, before in zip(samples, present, [frozenset(), *present], strict=False):
        # One draw changes len(kept) by at most 1. McDiarmid, for all that rests on it: 1e-9.
        expect.that(not np.array_equal(rows, np.arange(m)), "The sample is just the original data.")
        expect.that(len(kept) < m, "No row comes twice in the sample.")
        expect.that(not kept < before, "A sample holds only rows of the one before it.")
        expect.that(abs(len(kept) - usual) <= slack(m), "Rows repeat too often, or too seldom.")
        expect_drawn_by(rows, np.full(m, 1 / m), "Some rows are more likely than others.")
    # A sample then has under 87% of the rows, and holds another with a chance of 0.87^200 < 1e-12.
    expect.that(mostly_different(present), "The samples hold the same rows.")


def gather(draw, enough, most):
    """Join the lists that `draw()` gives until they are `enough`, or hold `most` things.

    What is enough stays enough, so stopping early fails no more work than drawing them all.
    """
    things = draw()
    while len(things) < most and not enough(things):
        things += draw()
    return things


def show_all_three_rows(samples):
    return len(set(np.concatenate(samples))) == 3 and any(len(set(rows)) < 3 for rows in samples)


def expect_all_three_rows(samples):
    """Bootstrap samples of three rows: 18, or as many as `show_all_three_rows`."""
    expect_size(samples, 3)
    # Union bound over the rows: 3 (2/3)^54 < 1e-9.
    expect.that(len(set(np.concatenate(samples))) == 3, "One of the rows is never drawn.")
    # Exactly (6/27)^18 < 1e-11.
    expect.that(any(len(set(rows)) < 3 for rows in samples), "No row is ever left out.")


def picked(columns):
    """Column indices, in whatever container they came, as a sorted list."""
    if isinstance(columns, set | frozenset):
        columns = list(columns)
    return sorted(expect.array(columns, (None,), what="the picked columns").tolist())


def subset(columns, n, size):
    """The set of `size` different columns, out of n, that `columns` must be."""
    columns = picked(columns)
    expect.that(len(columns) >= size, "Too few columns are picked.")
    expect.that(len(columns) <= size, "Too many columns are picked.")
    expect.that(set(columns) <= set(range(n)), "A picked index is not a column of the data.")
    expect.that(len(set(columns)) == size, "A column is picked twice in one draw.")
    return frozenset(columns)


def expect_follows(rng, draw):
    """`draw(rng)` gives a list of random things, and each depends on `rng` and nothing else.

    A sample of 30 rows comes out the same twice with a chance of at most 30!/30^30, and 10 columns
    out of 120 with 1/C(120, 10). Both are under 2e-12. The three tries are for work that draws a
    small seed from rng: with 1000 seeds, the false failure is still 1e-9.
    """
    seed = int(rng.integers(2**62))
    used = np.random.default_rng(seed)
    first = draw(used)

    def alike(generator):
        return [np.array_equal(*pair) for pair in zip(first, draw(generator), strict=True)]

    def all_new(generators):
        return any(not any(alike(generator)) for generator in generators)

    others = (np.random.default_rng(seed + step) for step in (1, 2, 3))
    expect.that(all(alike(np.random.default_rng(seed))), "The same seed gives another result.")
    # A draw that changes as the generator moves on depends on it, and needs no other seed.
    if not all_new([used] * 3):
        expect.that(all_new(others), "A draw comes out the same with another seed.")
        expect.that(False, "A draw comes out the same when the generator is used again.")


def reader(column, data, dtype=int):
    """A model that predicts whatever stands in one column."""

    def model(X):
        return table(X, data, "the rows given to a model")[:, column].astype(dtype)

    return model


class School:
    """Makes models, and later tells which of them are behind a returned list, wrapped or not."""

    def __init__(self, X):
        self.notes = []
        self._probe = X[:2]
        self._latest = None

    def model(self, note, predict):
        number = len(self.notes)
        self.notes.append(note)

        def model(X):
            said = predict(X)
            self._latest = number, said
            return said

        return model

    def numbers(self, models, count):
        """For each model, its place in the order of training."""
        models = expect.sequence(models, what="the models")
        expect.that(all(map(callable, models)), "The list holds something other than models.")
        expect.that(len(models) >= count, "There are too few models.")
        expect.that(len(models) <= count, "There are too many models.")
        return [self._number(model) for model in models]

    def in_order(self, models, count):
        numbers = self.numbers(models, count)
        expect.that(numbers == sorted(set(numbers)), "The list is not each round's model in turn.")
        return [self.notes[number] for number in numbers]

    def _number(self, model):
        self._latest = None
        said = model(self._probe)
        expect.that(self._latest, "A model does not come from the learner that was passed in.")
        number, ours = self._latest
        expect.that(
            np.array_equal(said, ours), "A model predicts other values than it was made to."
        )
        return number


def grow(ensemble, X, y, count, rng, nodes=0):
    """Run bagging, or a forest whose trees each call pick_features `nodes` times."""
    school, data, labels = School(X), X, y

    def learner(X, y, pick_features=None):
        rows = sampled_rows(X, y, data, labels)
        if nodes:
            expect.that(pick_features is not None, "The learner is given no pick_features.")
            expect.that(callable(pick_features), "pick_features is not a function.")
        else:
            expect.that(pick_features is None, "The learner is given a third argument.")
        picks = [picked(pick_features()) for _ in range(nodes)]
        return school.model(Tree(rows, picks), reader(1, data))

    numbers = school.numbers(ensemble(X, y, learner, count, rng), count)
    return [school.notes[number] for number in sorted(numbers)]


def boost(student, X, y, count, rng, to_miss):
    """Run boosting. A model errs on the rows `to_miss(its sample, earlier rounds)` and no others.

    Returns the rounds, and the alphas as they came.
    """
    school, data, labels = School(X), X, y

    def learner(X, y, pick_features=None):
        rows = sampled_rows(X, y, data, labels)
        this = Round(rows, to_miss(rows, school.notes), asked=set())
        answers = labels.copy()
        answers[this.missed] = 1 - labels[this.missed]

        def predict(X):
            numbers = row_numbers(X, data, "the rows given to a model")
            this.asked.update(numbers.tolist())
            return answers[numbers]

        return school.model(this, predict)

    result = student.boosting(X, y, learner, count, rng)
    for first in school.notes[:1]:
        expect.that(
            not first.asked or len(first.asked) == len(X) or first.asked != set(first.rows),
            "A model is asked only about the rows that it was trained on.",
        )
    models, alphas = expect.sequence(result, 2)
    return school.in_order(models, count), alphas


def descend(student, X, y, count, rate, dtype=float):
    """Run gradient boosting with models that predict column 1 of X, then column 2, and so on.

    Returns each round's g and h.
    """
    school, data = School(X), X

    def learner(X, g, h):
        rows = table(X, data, "the rows given to the learner")
        expect.that(np.array_equal(rows, data), "The learner is not given all of X, as it is.")
        column = 1 + len(school.notes) % (data.shape[1] - 1)
        return school.model((g, h), reader(column, data, dtype))

    return school.in_order(student.gradient_boosting(X, y, learner, count, rate), count)
