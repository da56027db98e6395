"""Right answers in other styles. Each style must get full marks."""

import bisect
import itertools
import math
import random
from collections import Counter
from functools import partial

import numpy as np
from ensembles import (
    bagging,
    bootstrap_sample,
    leaf_weight,
    majority_vote,
    reweight,
    sample_features,
)

from autograder.checks.catalogue import alternative

# Loops: one number at a time, and lists for results.


@alternative("bootstrap_sample", style="loops")
def loops_bootstrap_sample(X, y, rng):
    rows, labels = [], []
    for _ in range(len(X)):
        i = rng.choice(len(X))
        rows.append(list(X[i]))
        labels.append(int(y[i]))
    return rows, labels


@alternative("majority_vote", style="loops")
def loops_majority_vote(votes):
    winners = []
    for i in range(len(votes[0])):
        counts = Counter(votes[b][i] for b in range(len(votes)))
        winners.append(counts.most_common(1)[0][0])
    return winners


@alternative("bagging", style="loops")
def loops_bagging(X, y, learner, n_models, rng):
    models = []
    while len(models) < n_models:
        rows, labels = bootstrap_sample(X, y, rng)
        models.append(learner(rows, labels))
    return models


@alternative("predict_ensemble", style="loops")
def loops_predict_ensemble(models, X):
    labels = []
    for i in range(len(X)):
        votes = [[model(X[i : i + 1])[0]] for model in models]
        labels.append(majority_vote(np.array(votes))[0])
    return labels


@alternative("sample_features", style="loops")
def loops_sample_features(n_features, rng):
    chosen = []
    while (len(chosen) + 1) ** 2 <= n_features:
        column = int(rng.random() * n_features)
        if column not in chosen:
            chosen.append(column)
    return chosen


@alternative("random_forest", style="loops")
def loops_random_forest(X, y, learner, n_models, rng):
    trees = []
    for _ in range(n_models):
        rows, labels = bootstrap_sample(X, y, rng)
        trees.append(learner(rows, labels, lambda: sample_features(len(X[0]), rng)))
    return trees


@alternative("reweight", style="loops")
def loops_reweight(weights, missed):
    error = 0
    for i in range(len(weights)):
        if missed[i]:
            error += weights[i]
    if error == 0:
        error = 1e-12
    alpha = 0.5 * math.log((1 - error) / error)
    grown = [weights[i] * math.exp(alpha if missed[i] else -alpha) for i in range(len(weights))]
    total = sum(grown)
    return [weight / total for weight in grown], alpha


@alternative("boosting", style="loops")
def loops_boosting(X, y, learner, n_rounds, rng):
    m = len(X)
    weights = [1 / m] * m
    models, alphas = [], []
    for _ in range(n_rounds):
        edges = list(itertools.accumulate(weights))
        drawn = [bisect.bisect(edges, rng.random() * edges[-1]) for _ in range(m)]
        model = learner([X[i] for i in drawn], [y[i] for i in drawn])
        missed = [model(X[i : i + 1])[0] != y[i] for i in range(m)]
        weights, alpha = reweight(np.array(weights), np.array(missed))
        models.append(model)
        alphas.append(alpha)
    return models, alphas


@alternative("predict_boosted", style="loops")
def loops_predict_boosted(models, alphas, X):
    labels = []
    for i in range(len(X)):
        score = 0
        for t in range(len(models)):
            score += alphas[t] if models[t](X)[i] == 1 else -alphas[t]
        labels.append(1 if score >= 0 else 0)
    return labels


@alternative("leaf_weight", style="loops")
def loops_leaf_weight(g, h, lam):
    G = H = 0
    for i in range(len(g)):
        G += g[i]
        H += h[i]
    return -G / (H + lam)


@alternative("split_gain", style="loops")
def loops_split_gain(g, h, left, lam, gamma):
    GL = GR = HL = HR = 0
    for i in range(len(g)):
        if left[i]:
            GL, HL = GL + g[i], HL + h[i]
        else:
            GR, HR = GR + g[i], HR + h[i]
    whole = (GL + GR) ** 2 / (HL + HR + lam)
    return 0.5 * (GL**2 / (HL + lam) + GR**2 / (HR + lam) - whole) - gamma


@alternative("gradient_boosting", style="loops")
def loops_gradient_boosting(X, y, learner, n_rounds, rate):
    models = []
    for _ in range(n_rounds):
        g, h = [], []
        for i in range(len(X)):
            margin = sum(rate * model(X[i : i + 1])[0] for model in models)
            p = 1 / (1 + math.exp(-margin))
            g.append(p - y[i])
            h.append(p * (1 - p))
        models.append(learner(X, g, h))
    return models


# Counts: multinomial draws, sorted rows, keywords, floats and booleans, and epsilons.


@alternative("bootstrap_sample", style="counts")
def counts_bootstrap_sample(X, y, rng):
    copies = rng.multinomial(len(y), np.full(len(y), 1 / len(y)))
    table = np.repeat(np.column_stack([X, y]), copies, axis=0)
    return [table[:, :-1], table[:, -1]]


@alternative("majority_vote", style="counts")
def counts_majority_vote(votes):
    labels = np.unique(votes)[::-1]
    return labels[(votes[:, :, None] == labels).sum(axis=0).argmax(axis=1)].astype(float)


@alternative("bagging", style="counts")
def counts_bagging(X, y, learner, n_models, rng):
    draws = np.sort(rng.integers(0, len(y), (n_models, len(y))))
    return tuple(learner(X=X[rows], y=y[rows], pick_features=None) for rows in draws)


@alternative("predict_ensemble", style="counts")
def counts_predict_ensemble(models, X):
    return majority_vote(np.column_stack([model(X=X) for model in models]).T)


@alternative("sample_features", style="counts")
def counts_sample_features(n_features, rng):
    return np.sort(rng.random(n_features).argsort()[: math.isqrt(n_features)])


@alternative("random_forest", style="counts")
def counts_random_forest(X, y, learner, n_models, rng):
    pick = partial(sample_features, X.shape[1], rng)
    return bagging(X, y, lambda X, y, **_: learner(X=X, y=y, pick_features=pick), n_models, rng)


@alternative("reweight", style="counts")
def counts_reweight(weights, missed):
    error = weights @ missed
    odds = (1 - error + 1e-5) / (error + 1e-5)
    grown = weights * odds**missed
    return grown / grown.sum(), np.log([odds]) / 2


@alternative("boosting", style="counts")
def counts_boosting(X, y, learner, n_rounds, rng):
    margins = np.zeros(len(y))
    models, alphas = [], np.zeros(n_rounds)
    for t in range(n_rounds):
        weights = np.exp(-margins) / np.exp(-margins).sum()
        copies = rng.multinomial(len(y), weights)
        models.append(learner(X=X.repeat(copies, axis=0), y=y.repeat(copies)))
        error = np.clip(np.average(models[t](X) != y, weights=weights), 1e-6, 1 - 1e-6)
        alphas[t] = np.arctanh(1 - 2 * error)
        margins += alphas[t] * (2 * y - 1) * (2 * models[t](X) - 1)
    return models, alphas


@alternative("predict_boosted", style="counts")
def counts_predict_boosted(models, alphas, X):
    return np.average([model(X) for model in models], axis=0, weights=alphas) >= 0.5


@alternative("leaf_weight", style="counts")
def counts_leaf_weight(g, h, lam):
    return -np.sum(g, keepdims=True) / (np.sum(h) + lam + 1e-9)


@alternative("split_gain", style="counts")
def counts_split_gain(g, h, left, lam, gamma):
    sides = np.array([left, ~left, left | ~left])
    return (sides @ g) ** 2 / (sides @ h + lam + 1e-9) @ [0.5, 0.5, -0.5] - gamma


@alternative("gradient_boosting", style="counts")
def counts_gradient_boosting(X, y, learner, n_rounds, rate):
    models, outputs = [], np.zeros((n_rounds, len(y)))
    for t in range(n_rounds):
        p = np.clip((1 + np.tanh(rate * outputs.sum(axis=0) / 2)) / 2, 1e-7, 1 - 1e-7)
        models.append(learner(X=X, h=np.maximum(p - p**2, 1e-6), g=p - y))
        outputs[t] = models[t](X)
    return models


# Streams: generators spawned or seeded from rng, recursion, wrapped models and early exits.


@alternative("bootstrap_sample", style="streams")
def streams_bootstrap_sample(X, y, rng):
    (child,) = rng.spawn(1)
    drawn = child.choice(np.arange(len(X)), len(X), replace=True)
    return X.take(drawn, axis=0), y.take(drawn)


@alternative("majority_vote", style="streams")
def streams_majority_vote(votes):
    return tuple(max(set(column), key=column.count) for column in votes.T.tolist())


@alternative("bagging", style="streams")
def streams_bagging(X, y, learner, n_models, rng):
    trained = [learner(*bootstrap_sample(X, y, child), None) for child in rng.spawn(n_models)]
    return [lambda rows, model=model: model(rows) for model in reversed(trained)]


@alternative("predict_ensemble", style="streams")
def streams_predict_ensemble(models, X):
    ballots = zip(*(model(X.copy()) for model in models), strict=True)
    return [max(sorted(votes, reverse=True), key=votes.count) for votes in ballots]


@alternative("sample_features", style="streams")
def streams_sample_features(n_features, rng):
    source = random.Random(int(rng.integers(2**63)))
    return tuple(source.sample(range(n_features), math.floor(n_features**0.5)))


@alternative("random_forest", style="streams")
def streams_random_forest(X, y, learner, n_models, rng):
    def grow(seed):
        own = np.random.default_rng(seed)
        rows, labels = bootstrap_sample(X, y, own)
        return learner(rows, labels, pick_features=lambda: sample_features(X.shape[1], own))

    return list(map(grow, rng.integers(2**32, size=n_models)))


@alternative("reweight", style="streams")
def streams_reweight(weights, missed):
    if not missed.any():
        return weights, 10.0
    wrong, right = weights[missed].sum(), weights[~missed].sum()
    return weights / np.where(missed, 2 * wrong, 2 * right), math.log(math.sqrt(right / wrong))


@alternative("boosting", style="streams")
def streams_boosting(X, y, learner, n_rounds, rng):
    weights, rounds = np.full(len(y), 1 / len(y)), []
    for child in rng.spawn(n_rounds):
        drawn = np.searchsorted(np.cumsum(weights)[:-1], child.random(len(y)))
        model = learner(X[drawn], y[drawn], None)
        print("accuracy on its own sample:", np.mean(model(X[drawn]) == y[drawn]))
        weights, alpha = reweight(weights, model(X) != y)
        if alpha <= 0:
            break
        rounds.append((model, alpha))
    return tuple(zip(*rounds, strict=True))


@alternative("predict_boosted", style="streams")
def streams_predict_boosted(models, alphas, X):
    tally = np.zeros((len(X), 2))
    for model, alpha in zip(models, alphas, strict=True):
        tally[np.arange(len(X)), model(X)] += alpha
    return tally.argmax(axis=1)


@alternative("leaf_weight", style="streams")
def streams_leaf_weight(g, h, lam):
    return math.fsum(-g) / math.fsum([*h, lam])


@alternative("split_gain", style="streams")
def streams_split_gain(g, h, left, lam, gamma):
    def objective(rows):
        return g[rows].sum() * leaf_weight(g[rows], h[rows], lam) / 2 + gamma

    return objective(slice(None)) - objective(left) - objective(~left)


@alternative("gradient_boosting", style="streams")
def streams_gradient_boosting(X, y, learner, n_rounds, rate):
    if n_rounds == 0:
        return []
    earlier = streams_gradient_boosting(X, y, learner, n_rounds - 1, rate)
    odds = np.exp(sum((rate * model(X) for model in earlier), np.zeros(len(y))))
    return [*earlier, learner(X, odds / (1 + odds) - y, odds / (1 + odds) ** 2)]
