"""Right answers in other styles. Each style is graded as one submission, and must get 100."""

import math

import numpy as np
from logistic_regression import (
    cost,
    fit,
    gradient,
    regularized_cost,
    regularized_gradient,
    sigmoid,
    stable_cost,
)
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from autograder.checks.catalogue import alternative


def score_of(theta, row):
    total = 0
    for j in range(len(theta)):
        total += theta[j] * row[j]
    return total


def summed_cost_and_gradient(theta, X, y, lam):
    z, weights = X @ theta, np.append(0, theta[1:])
    total = np.sum(np.logaddexp(0, z) - y * z) + lam / 2 * weights @ weights
    return total, X.T @ (expit(z) - y) + lam * weights


# Python loops, `math` and lists throughout, and no `jac`: the slowest right style.
@alternative("sigmoid", style="loops")
def sigmoid_loops(z):
    if np.ndim(z):
        return np.array([sigmoid(item) for item in z])
    if z >= 0:
        return 1 / (1 + math.exp(-z))
    return math.exp(z) / (1 + math.exp(z))


@alternative("cost", style="loops")
def cost_loops(theta, X, y):
    total = 0
    for i in range(len(y)):
        h = sigmoid(score_of(theta, X[i]))
        total -= math.log(h) if y[i] == 1 else math.log(1 - h)
    return total / len(y)


@alternative("gradient", style="loops")
def gradient_loops(theta, X, y):
    slopes = []
    for j in range(len(theta)):
        total = 0
        for i in range(len(y)):
            total += (sigmoid(score_of(theta, X[i])) - y[i]) * X[i][j]
        slopes.append(total / len(y))
    return slopes


@alternative("gradient_descent", style="loops")
def gradient_descent_loops(theta, X, y, alpha, steps):
    theta, costs = list(theta), []
    while len(costs) < steps:
        slopes = gradient(theta, X, y)
        for j in range(len(theta)):
            theta[j] -= alpha * slopes[j]
        costs.append(cost(theta, X, y))
    return [theta, costs]


@alternative("predict", style="loops")
def predict_loops(theta, X):
    return [1 if sigmoid(score_of(theta, row)) > 0.5 else 0 for row in X]


@alternative("stable_cost", style="loops")
def stable_cost_loops(theta, X, y):
    total = 0
    for row, label in zip(X, y, strict=True):
        margin = score_of(theta, row) * (1 if label else -1)
        total += -margin if margin < -30 else -math.log(sigmoid(margin))
    return total / len(y)


@alternative("regularized_cost", style="loops")
def regularized_cost_loops(theta, X, y, lam):
    return cost(theta, X, y) + sum(lam * weight**2 for weight in theta[1:]) / 2 / len(X)


@alternative("regularized_gradient", style="loops")
def regularized_gradient_loops(theta, X, y, lam):
    slopes = gradient(theta, X, y)
    for j in range(1, len(theta)):
        slopes[j] += lam * theta[j] / len(X)
    return slopes


@alternative("fit", style="loops")
def fit_loops(X, y, lam, method):
    found = minimize(
        lambda theta: regularized_cost(theta, X, y, lam), [0] * len(X[0]), method=method
    )
    return list(found.x)


@alternative("one_vs_all", style="loops")
def one_vs_all_loops(X, y, num_classes, lam):
    return [fit(X, [int(label == k) for label in y], lam, "CG") for k in range(num_classes)]


@alternative("predict_one_vs_all", style="loops")
def predict_one_vs_all_loops(thetas, X):
    labels = []
    for row in X:
        chances = [sigmoid(score_of(theta, row)) for theta in thetas]
        labels.append(chances.index(max(chances)))
    return labels


# The largest epsilon allowed, under an exact `jac`, from a start that is not zero.
@alternative("sigmoid", style="epsilon")
def sigmoid_epsilon(z):
    return 1 / (1 + np.exp(-np.clip(z, -500, 500)))


@alternative("cost", style="epsilon")
def cost_epsilon(theta, X, y):
    h = sigmoid(X.dot(theta))
    return (-y * np.log(h + 1e-5) - (1 - y) * np.log(1 - h + 1e-5)).mean()


@alternative("gradient", style="epsilon")
def gradient_epsilon(theta, X, y):
    return ((sigmoid(X.dot(theta)) - y)[:, None] * X).mean(axis=0)


@alternative("gradient_descent", style="epsilon")
def gradient_descent_epsilon(theta, X, y, alpha, steps):
    theta, costs = theta.copy(), np.zeros(steps)
    for step in range(steps):
        theta -= alpha * gradient(theta, X, y)
        costs[step] = cost(theta, X, y)
    return theta, costs


@alternative("predict", style="epsilon")
def predict_epsilon(theta, X):
    return np.round(sigmoid(X.dot(theta)))


@alternative("stable_cost", style="epsilon")
def stable_cost_epsilon(theta, X, y):
    z = X.dot(theta)
    return (np.maximum(z, 0) - y * z + np.log(1 + np.exp(-np.abs(z)))).mean()


@alternative("regularized_cost", style="epsilon")
def regularized_cost_epsilon(theta, X, y, lam):
    return cost(theta, X, y) + lam * (theta.dot(theta) - theta[0] ** 2) / (2 * y.size)


@alternative("regularized_gradient", style="epsilon")
def regularized_gradient_epsilon(theta, X, y, lam):
    slopes = gradient(theta, X, y)
    slopes[1:] += lam / y.size * theta[1:]
    return slopes


@alternative("fit", style="epsilon")
def fit_epsilon(X, y, lam, method):
    start = np.random.default_rng(0).normal(size=X.shape[1]) + 1
    return minimize(regularized_cost, start, (X, y, lam), method, jac=regularized_gradient)["x"]


@alternative("one_vs_all", style="epsilon")
def one_vs_all_epsilon(X, y, num_classes, lam):
    thetas = np.empty((num_classes, X.shape[1]))
    for k in np.unique(y):
        thetas[k] = fit(X, np.where(y == k, 1, 0), lam, "CG")
    return thetas


@alternative("predict_one_vs_all", style="epsilon")
def predict_one_vs_all_epsilon(thetas, X):
    return sigmoid(thetas.dot(X.T)).argmax(axis=0).astype(float)


# Column vectors inside, a tiny epsilon, size-1 arrays for numbers, and booleans for labels.
@alternative("sigmoid", style="columns")
def sigmoid_columns(z):
    return 0.5 * (1 + np.tanh(z / 2))


@alternative("cost", style="columns")
def cost_columns(theta, X, y):
    h = sigmoid(X @ theta.reshape(-1, 1))
    return (-y @ np.log(h + 1e-20) - (1 - y) @ np.log(1 - h + 1e-20)) / X.shape[0]


@alternative("gradient", style="columns")
def gradient_columns(theta, X, y):
    errors = sigmoid(X @ theta.reshape(-1, 1)) - y.reshape(-1, 1)
    return np.squeeze(X.T @ errors) / X.shape[0]


@alternative("gradient_descent", style="columns")
def gradient_descent_columns(theta, X, y, alpha, steps):
    path = [theta]
    for _ in range(steps):
        path.append(path[-1] - alpha * gradient(path[-1], X, y))
    return path[-1], np.array([cost(point, X, y) for point in path[1:]])


@alternative("predict", style="columns")
def predict_columns(theta, X):
    return sigmoid(X @ theta) >= 0.5


@alternative("stable_cost", style="columns")
def stable_cost_columns(theta, X, y):
    z = X @ theta.reshape(-1, 1)
    return (y @ np.logaddexp(0, -z) + (1 - y) @ np.logaddexp(0, z)) / X.shape[0]


@alternative("regularized_cost", style="columns")
def regularized_cost_columns(theta, X, y, lam):
    return cost(theta, X, y) + 0.5 * lam * np.linalg.norm(theta[1:]) ** 2 / X.shape[0]


@alternative("regularized_gradient", style="columns")
def regularized_gradient_columns(theta, X, y, lam):
    return gradient(theta, X, y) + lam / X.shape[0] * theta * (np.arange(theta.size) > 0)


@alternative("fit", style="columns")
def fit_columns(X, y, lam, method):
    return minimize(regularized_cost, np.ones(X.shape[1]), args=(X, y, lam), method=method).x


@alternative("one_vs_all", style="columns")
def one_vs_all_columns(X, y, num_classes, lam):
    targets = np.eye(num_classes, dtype=int)[y]
    return np.vstack([fit(X, column, lam, "L-BFGS-B") for column in targets.T])


@alternative("predict_one_vs_all", style="columns")
def predict_one_vs_all_columns(thetas, X):
    return np.argsort(X @ thetas.T)[:, -1]


# scipy's special functions, and optimisers that bring their own, summed, objective.
@alternative("sigmoid", style="standalone")
def sigmoid_standalone(z):
    return expit(z)


@alternative("cost", style="standalone")
def cost_standalone(theta, X, y):
    h = np.clip(expit(X @ theta), 1e-5, 1 - 1e-5)
    return float(-(np.log(h[y == 1]).sum() + np.log1p(-h[y == 0]).sum()) / len(y))


@alternative("gradient", style="standalone")
def gradient_standalone(theta, X, y):
    return np.einsum("i,ij->j", expit(X @ theta) - y, X) / len(y)


@alternative("gradient_descent", style="standalone")
def gradient_descent_standalone(theta, X, y, alpha, steps):
    costs = ()
    for _ in range(steps):
        theta = theta + alpha / len(y) * (y - expit(X @ theta)) @ X
        costs += (stable_cost(theta, X, y),)
    return theta, costs


@alternative("predict", style="standalone")
def predict_standalone(theta, X):
    return np.heaviside(X @ theta, 0)


@alternative("stable_cost", style="standalone")
def stable_cost_standalone(theta, X, y):
    return -log_expit((2 * y - 1) * (X @ theta)).mean()


@alternative("regularized_cost", style="standalone")
def regularized_cost_standalone(theta, X, y, lam):
    return stable_cost(theta, X, y) + lam * theta[1:] @ theta[1:] / (2 * len(y))


@alternative("regularized_gradient", style="standalone")
def regularized_gradient_standalone(theta, X, y, lam):
    return summed_cost_and_gradient(theta, X, y, lam)[1] / len(y)


@alternative("fit", style="standalone")
def fit_standalone(X, y, lam, method):
    start = np.full(X.shape[1], -3.0)
    return minimize(summed_cost_and_gradient, start, (X, y, lam), method, jac=True, tol=1e-12).x


@alternative("one_vs_all", style="standalone")
def one_vs_all_standalone(X, y, num_classes, lam):
    start, thetas = np.zeros(X.shape[1]), []
    for k in range(num_classes):
        start = minimize(summed_cost_and_gradient, start, (X, y == k, lam), "BFGS", jac=True).x
        thetas.append(start)
    return thetas


@alternative("predict_one_vs_all", style="standalone")
def predict_one_vs_all_standalone(thetas, X):
    return tuple(max(range(len(thetas)), key=lambda k: thetas[k] @ row) for row in X)


# A start so good that every method returns it unchanged.
@alternative("fit", style="warm_start")
def fit_warm_start(X, y, lam, method):
    start = minimize(summed_cost_and_gradient, np.zeros(X.shape[1]), (X, y, lam), jac=True).x
    return minimize(regularized_cost, start, (X, y, lam), method, jac=regularized_gradient).x
