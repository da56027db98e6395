"""Ensembles: bagging, random forests, AdaBoost and the core of XGBoost.

X is a float array with m rows and n columns, and y holds one int label per row.
A learner turns data into a model, and model(X) returns one prediction per row.
All randomness comes from `rng`. No function changes the arrays or lists it is given.
"""

from collections.abc import Callable

import numpy as np

Model = Callable[[np.ndarray], np.ndarray]
Learner = Callable[..., Model]


def bootstrap_sample(
    X: np.ndarray, y: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draw m of the m rows, with replacement and with every row equally likely.

    Returns the drawn rows, shape (m, n), and their labels, shape (m,).
    """
    ### BEGIN SOLUTION
    drawn = rng.integers(len(y), size=len(y))
    return X[drawn], y[drawn]
    ### END SOLUTION


def majority_vote(votes: np.ndarray) -> np.ndarray:
    """The label that gets the most votes, for each of m examples. Shape (m,).

    `votes` has shape (n_models, m): votes[b, i] is model b's label for example i.
    Labels are ints from 0 to K-1, for any K. In a tie, any of the tied labels is right.
    """
    ### BEGIN SOLUTION
    examples = np.transpose(votes).astype(int)
    return np.array([np.bincount(ballots).argmax() for ballots in examples])
    ### END SOLUTION


def bagging(
    X: np.ndarray, y: np.ndarray, learner: Learner, n_models: int, rng: np.random.Generator
) -> list[Model]:
    """A list of `n_models` models, each trained on a bootstrap sample of its own.

    learner(X, y) trains one model and returns it.
    """
    ### BEGIN SOLUTION
    return [learner(*bootstrap_sample(X, y, rng)) for _ in range(n_models)]
    ### END SOLUTION


def predict_ensemble(models: list[Model], X: np.ndarray) -> np.ndarray:
    """The label that the most models predict, for each row of X. Shape (m,).

    In a tie, any of the tied labels is right.
    """
    ### BEGIN SOLUTION
    return majority_vote(np.array([model(X) for model in models]))
    ### END SOLUTION


def sample_features(n_features: int, rng: np.random.Generator) -> np.ndarray:
    """floor(sqrt(n_features)) different column indices, from 0 to n_features - 1.

    They are picked at random: any column can be picked, with any other. The order does not matter.
    """
    ### BEGIN SOLUTION
    return rng.choice(n_features, size=int(np.sqrt(n_features)), replace=False)
    ### END SOLUTION


def random_forest(
    X: np.ndarray, y: np.ndarray, learner: Learner, n_models: int, rng: np.random.Generator
) -> list[Model]:
    """A list of `n_models` trees, each trained on a bootstrap sample with all n columns.

    learner(X, y, pick_features) trains one tree, and calls pick_features() at every node.
    Each such call takes no argument and returns a fresh draw of floor(sqrt(n)) different
    column indices.
    """

    ### BEGIN SOLUTION
    def pick_features() -> np.ndarray:
        return sample_features(X.shape[1], rng)

    return [learner(*bootstrap_sample(X, y, rng), pick_features) for _ in range(n_models)]
    ### END SOLUTION


def reweight(weights: np.ndarray, missed: np.ndarray) -> tuple[np.ndarray, float]:
    """One step of AdaBoost. Returns (new weights, alpha).

    `weights` sums to 1. `missed` is a boolean mask, True where the model was wrong.

        e     = the total weight of the missed rows (less than 1)
        alpha = ln((1 - e) / e) / 2

    Missed rows are multiplied by exp(alpha) and the others by exp(-alpha), and the new
    weights are scaled to sum to 1. When e = 0, alpha must be positive and finite.
    """
    ### BEGIN SOLUTION
    error = max(np.dot(weights, missed), 1e-10)
    alpha = np.log((1 - error) / error) / 2
    scaled = weights * np.exp(np.where(missed, alpha, -alpha))
    return scaled / scaled.sum(), alpha
    ### END SOLUTION


def boosting(
    X: np.ndarray, y: np.ndarray, learner: Learner, n_rounds: int, rng: np.random.Generator
) -> tuple[list[Model], np.ndarray]:
    """AdaBoost by resampling, for labels 0 and 1. Returns (models, alphas), one of each a round.

    All rows start with the same weight. Each round draws m rows with replacement, with the
    weights as probabilities, and trains learner(X, y) on them. The model's misses on the
    original rows then give its alpha and the next round's weights.
    """
    ### BEGIN SOLUTION
    weights = np.ones(len(y)) / len(y)
    models, alphas = [], []
    for _ in range(n_rounds):
        drawn = rng.choice(len(y), size=len(y), p=weights)
        model = learner(X[drawn], y[drawn])
        weights, alpha = reweight(weights, model(X) != y)
        models.append(model)
        alphas.append(alpha)
    return models, np.array(alphas)
    ### END SOLUTION


def predict_boosted(models: list[Model], alphas: np.ndarray, X: np.ndarray) -> np.ndarray:
    """The weighted vote of models that predict 0 or 1. Shape (m,), of 0 and 1.

    A row's score is the sum of +alpha for each model that says 1 and -alpha for each that
    says 0. A positive score predicts 1, a negative score 0. At exactly 0 either is right.
    An alpha may be negative, but the alphas add up to more than 0.
    """
    ### BEGIN SOLUTION
    signs = np.array([2 * model(X) - 1 for model in models])
    return (alphas @ signs > 0).astype(int)
    ### END SOLUTION


def leaf_weight(g: np.ndarray, h: np.ndarray, lam: float) -> float:
    """The value of an XGBoost leaf whose rows have gradients g and curvatures h.

    It is -G / (H + lam), where G is the sum of g and H is the sum of h.
    """
    ### BEGIN SOLUTION
    return -np.sum(g) / (np.sum(h) + lam)
    ### END SOLUTION


def split_gain(g: np.ndarray, h: np.ndarray, left: np.ndarray, lam: float, gamma: float) -> float:
    """How much a split lowers XGBoost's objective. It can be negative.

        (GL^2 / (HL + lam) + GR^2 / (HR + lam) - G^2 / (H + lam)) / 2 - gamma

    `left` is a boolean mask. GL and HL are the sums of g and h where it is True, GR and HR
    where it is False, and G and H over all rows.
    """

    ### BEGIN SOLUTION
    def quality(g: np.ndarray, h: np.ndarray) -> float:
        return g.sum() ** 2 / (h.sum() + lam)

    children = quality(g[left], h[left]) + quality(g[~left], h[~left])
    return (children - quality(g, h)) / 2 - gamma
    ### END SOLUTION


def gradient_boosting(
    X: np.ndarray, y: np.ndarray, learner: Learner, n_rounds: int, rate: float
) -> list[Model]:
    """Gradient boosting of the log loss, for labels 0 and 1. Returns one model a round.

    Every row's margin starts at 0. In each round

        p = 1 / (1 + exp(-margin)),   g = p - y,   h = p (1 - p),

    learner(X, g, h) trains a model, and the margin grows by rate * model(X).
    The list holds the models as the learner returned them, in order.
    """
    ### BEGIN SOLUTION
    margin = np.zeros(len(y))
    models = []
    for _ in range(n_rounds):
        chance = 1 / (1 + np.exp(-margin))
        models.append(learner(X, chance - y, chance * (1 - chance)))
        margin += rate * models[-1](X)
    return models
    ### END SOLUTION
