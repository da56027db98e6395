"""Right answers to `checks.py`."""

import abc
import collections
import contextlib
import copy
import dataclasses
import datetime
import enum
import functools
import json
import logging
import os
import random
import sys
import time
import warnings
from decimal import Decimal
from pathlib import Path

import given
import numpy as np

RATE = 2
REGISTRY = {}
Point = collections.namedtuple("Point", "x y")


def echo(value):
    return value


def answer():
    return "yes"


def grid(n):
    return [[0] * n for _ in range(n)]


def clone(xs):
    return list(xs)


def deep_clone(xs):
    return copy.deepcopy(xs)


def first_row(table):
    return table[0]


def transposed_copy(matrix):
    return matrix.T.copy()


def fill(target, value):
    target[...] = value


def fill_then_sum(target, whole):
    target[...] = 1
    return whole.sum()


def append_to_each(lists, item):
    for items in lists:
        items.append(item)


def standardise(frame):
    return (frame - frame.mean()) / frame.std()


def lengths(frame):
    return frame.apply(lambda row: len(row["name"]), axis=1)


def add_total(frame):
    frame["total"] = frame.sum(axis=1)


def totals(frame):
    return frame.groupby("kind")["n"].sum()


def load(split):
    return Path(f"{split}.csv").read_text()


def read(path):
    return Path(path).read_text()


def beside_me():
    return (Path(__file__).parent / "train.csv").read_text()


def save(path, data):
    Path(path).write_text(json.dumps(data))


def write_to(file):
    print("hello", file=file)


def next_day(day):
    return day + datetime.timedelta(days=1)


def price(text):
    return Decimal(text)


def midpoint(a, b):
    return Point((a.x + b.x) / 2, (a.y + b.y) / 2)


def last_two(items):
    return collections.deque(items, maxlen=2)


def count(words):
    return collections.Counter(words)


def groups(words):
    found = collections.defaultdict(list)
    for word in words:
        found[word[0]].append(word)
    return found


def keys(table):
    return table.keys()


def gram(matrix):
    return matrix.T @ matrix


def parse(text):
    if not text:
        raise ValueError("empty", 0)
    return json.loads(text)


def invert(matrix):
    return np.linalg.inv(matrix)


def leave(code):
    sys.exit(code)


class ShopError(ValueError):
    """The shop cannot do that."""


class OutOfStock(ShopError):
    def __init__(self, missing):
        super().__init__(f"{missing} short")
        self.missing = missing


def sell(amount):
    try:
        return {}[amount]
    except KeyError as error:
        raise OutOfStock(amount) from error


def retry(action, kind):
    try:
        return action()
    except kind:
        return action()


class Net:
    def __init__(self):
        self.params = {"W": np.ones(3)}
        self.items = []

    def loss(self):
        return float((self.params["W"] ** 2).sum())

    def size(self):
        return len(self.items)

    def doubled_size(self):
        return 2 * self.size()


class Bag:
    def __init__(self, items):
        self.items = items

    def add(self, item):
        self.items.append(item)


@functools.total_ordering
class Vector:
    def __init__(self, x, y):
        self.x, self.y = x, y

    def __abs__(self):
        return (self.x**2 + self.y**2) ** 0.5

    def __truediv__(self, n):
        return Vector(self.x / n, self.y / n)

    def __pow__(self, n):
        return Vector(self.x**n, self.y**n)

    def __rmul__(self, n):
        return Vector(self.x * n, self.y * n)

    def __neg__(self):
        return -1 * self

    def __iadd__(self, other):
        self.x, self.y = self.x + other.x, self.y + other.y
        return self

    def __eq__(self, other):
        return (self.x, self.y) == (other.x, other.y) if isinstance(other, Vector) else False

    def __lt__(self, other):
        return abs(self) < abs(other)

    def __hash__(self):
        return hash((self.x, self.y))

    def __repr__(self):
        return f"Vector({self.x}, {self.y})"

    def __format__(self, spec):
        return f"<{self.x:{spec}}>"

    @property
    def pair(self):
        return self.x, self.y

    @classmethod
    def zero(cls):
        return cls(0, 0)


def index_by_vector(vectors):
    return {vector: at for at, vector in enumerate(vectors)}


class Animal(abc.ABC):
    @abc.abstractmethod
    def speak(self): ...


class Dog(Animal):
    """Barks."""

    legs = 4

    def speak(self):
        return "woof"


class Square(given.Shape):
    def area(self):
        return 4


def leaf(value):
    return given.Node(value)


def emptied(node):
    return dataclasses.replace(node, next=None)


def depth(node):
    return 1 + depth(node.next) if isinstance(node, given.Node) else 0


class Stack(list):
    def push(self, item):
        self.append(item)

    def append(self, item):
        super().append(item * 2)


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


@dataclasses.dataclass(frozen=True)
class Item:
    name: str
    count: int = 1


class Door:
    is_open = False

    def __enter__(self):
        self.is_open = True
        return self

    def __exit__(self, kind, error, traceback):
        self.is_open = False
        return kind is KeyError


@contextlib.contextmanager
def noting(log):
    log.append("in")
    try:
        yield log
    finally:
        log.append("out")


def squares(n):
    for i in range(n):
        yield i * i


def total(numbers):
    return sum(numbers)


def helper():
    return 1


def uses_helper():
    return helper() * RATE


def registered():
    return sorted(REGISTRY)


def age(born):
    return time.time() - born


def roll():
    return random.randint(1, 10**9), np.random.randint(10**9)


def ask():
    return int(input("n? ")) * 2


def setting():
    return os.environ.get("SHOP_MODE", "plain")


def greet(name):
    print(f"Hello, {name}")


def announce(first, second):
    print("a")
    first()
    print("b")
    second()


def old():
    warnings.warn("use new", DeprecationWarning, stacklevel=2)


def logs():
    logging.getLogger("shop").info("sold %d", 3)


def sigmoid(z):
    return np.exp(np.minimum(z, 0)) / (1 + np.exp(-np.abs(z)))


def notify(service, name):
    return service.send(name.upper(), urgent=True)


def scale(values, factor=2):
    """Multiply each value."""
    return [value * factor for value in values]


def traced(function):
    @functools.wraps(function)
    def wrapper(*args):
        return function(*args)

    return wrapper


def ring():
    items = [1]
    items.append(items)
    return items


def shuffled(items, generator):
    return generator.sample(items, len(items))


def noted(table):
    table = table.copy()
    table.attrs["rows"] = len(table)
    return table


def summed(matrix):
    return matrix.tocsr().tocoo()


def every_other(values):
    return values[::2].copy()


def look_up(text):
    try:
        return int(text)
    except ValueError:
        raise KeyError(text) from None


def doubling(function):
    return lambda *args: 2 * function(*args)


def stand_up(values):
    values.resize((3, 1))
