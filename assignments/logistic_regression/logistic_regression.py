"""Logistic regression. The handout, README.md, explains each function.

Throughout, X is a float array of shape (m, n) whose first column is all ones, y is an int
array of shape (m,), and theta is a float array of shape (n,). Logarithms are natural.
No function may change its arguments.
"""

import numpy as np
from scipy.optimize import minimize


def sigmoid(z: float | np.ndarray) -> float | np.ndarray:
    """Turn scores into probabilities.

        sigmoid(z) = 1 / (1 + e^(-z))

    z is a float or an array of any shape, with values from -1000 to 1000. The result has
    the same shape.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


def cost(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """Return the mean log loss, where h_i = sigmoid(theta . x_i) and y_i is 0 or 1.

        J = -(1/m) * sum over rows i of [y_i ln(h_i) + (1 - y_i) ln(1 - h_i)]

    The scores theta . x_i are from -12 to 12 here; stable_cost deals with large ones.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


def gradient(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the slope of the cost along each parameter.

        entry j = (1/m) * sum over rows i of (h_i - y_i) x_ij

    The result has shape (n,).
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


def gradient_descent(
    theta: np.ndarray, X: np.ndarray, y: np.ndarray, alpha: float, steps: int
) -> tuple[np.ndarray, list[float]]:
    """Take exactly `steps` steps downhill from theta. Each moves all parameters at once:

        theta_j := theta_j - alpha * (entry j of the gradient)

    Return the pair (theta, costs): the last parameters, and a list or array in which
    costs[i] is the cost after step i + 1. The caller's theta stays as it was.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


def predict(theta: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Return a label for each row, in shape (m,).

        1 where h_i > 0.5, and 0 where h_i < 0.5

    At exactly 0.5 either label is right.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


def stable_cost(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """Return the mean log loss, within 1e-6 for scores z_i = theta . x_i from -1000 to 1000.

        J = (1/m) * sum over rows i of [ln(1 + e^(z_i)) - y_i z_i]

    Beware: e^1000 does not fit in a float.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


def regularized_cost(theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> float:
    """Return the cost plus a penalty on large weights.

        J + lam / (2m) * (theta_1^2 + ... + theta_(n-1)^2)

    The intercept, theta_0, is not penalised.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


def regularized_gradient(theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """Return the slope of the regularised cost along each parameter.

        entry 0 = entry 0 of the gradient
        entry j = entry j of the gradient + (lam / m) theta_j,  for j >= 1

    The result has shape (n,).
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


def fit(X: np.ndarray, y: np.ndarray, lam: float, method: str) -> np.ndarray:
    """Return the theta, of shape (n,), at which the regularised cost is lowest.

    Find it with scipy's `minimize`, using the given method: "CG", "BFGS" or "L-BFGS-B".
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


def one_vs_all(X: np.ndarray, y: np.ndarray, num_classes: int, lam: float) -> np.ndarray:
    """Fit one regularised classifier for each class, and return them in shape (num_classes, n).

    Here y holds the labels 0 to num_classes - 1, each at least once. Row k of the result is
    the best theta for telling class k (as 1) from all the other classes (as 0).
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


def predict_one_vs_all(thetas: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Return, for each row of X, the class whose classifier gives it the highest probability.

    thetas has shape (K, n), with the classifier of class k in row k. The result has shape
    (m,) and holds labels from 0 to K - 1. Of classes that tie, any is right.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


# A model gives probability 0.001 to a row whose label is 1. Why does gradient descent
# correct this quickly under log loss, but slowly under squared error?
why_not_squared = r"""
YOUR ANSWER HERE
"""


# Nine rows in ten have label 1, and `lam` is huge. What probability does the fitted model
# give to every row? What would it give if the intercept were penalised too?
why_free_intercept = r"""
YOUR ANSWER HERE
"""
