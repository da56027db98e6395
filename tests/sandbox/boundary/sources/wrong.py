# ruff: noqa: F821
"""Appended to `right.py`, these make every check in `checks.py` fail."""


def echo(value):
    return copy.copy(value) if isinstance(value, list | np.ndarray) else [value]


def answer():
    return "no"


def grid(n):
    return [[0] * n] * n


def clone(xs):
    return xs


def deep_clone(xs):
    return list(xs)


def first_row(table):
    return copy.copy(table[0])


def transposed_copy(matrix):
    return matrix.T


def fill(target, value):
    return value


def fill_then_sum(target, whole):
    return whole.sum()


def append_to_each(lists, item):
    lists[0].append(item)


def standardise(frame):
    return (frame - frame.mean()) / frame.std(ddof=0)


def lengths(frame):
    return frame["name"].str.len().set_axis(frame.index[::-1])


def add_total(frame):
    return frame.assign(total=frame.sum(axis=1))


def totals(frame):
    return frame.groupby("kind")["n"].sum().set_axis(["b", "a"])


def load(split):
    return Path("train.csv").read_text()


def read(path):
    return Path(path).name


def beside_me():
    return ""


def save(path, data):
    pass


def write_to(file):
    print("hello")


def next_day(day):
    return datetime.datetime(day.year, day.month, day.day) + datetime.timedelta(days=1)


def price(text):
    return float(text)


def midpoint(a, b):
    return (a.x + b.x) / 2, (a.y + b.y) / 2


def last_two(items):
    return collections.deque(items[-2:])


def count(words):
    return dict(collections.Counter(words))


def groups(words):
    return {word[0]: [word] for word in words}


def keys(table):
    return list(table)


def gram(matrix):
    return (matrix.T @ matrix).toarray()


def parse(text):
    raise UnicodeError("empty", 0)


def invert(matrix):
    raise ValueError


def leave(code):
    sys.exit(1)


class ShopError(Exception):
    """The shop cannot do that."""


def sell(amount):
    raise OutOfStock(amount + 1)


def retry(action, kind):
    return action()


class Net:
    def __init__(self):
        self.params = {"W": np.ones(3)}
        self.items = []

    def loss(self):
        return 3.0

    def size(self):
        return 0

    def doubled_size(self):
        return 0


class Bag:
    def __init__(self, items):
        self.items = list(items)

    def add(self, item):
        self.items += [item, item]


class Vector:
    def __init__(self, x, y):
        self.x, self.y = x, y

    def __eq__(self, other):
        return (self.x, self.y) == (other.x, other.y)


class Animal:
    pass


class Dog:
    legs = 3


class Square:
    def area(self):
        return 4


def leaf(value):
    return given.Node(-value)


def depth(node):
    return 1


class Stack(list):
    def push(self, item):
        self.append(item)


class Colour(enum.Enum):
    RED = 2


@dataclasses.dataclass
class Item:
    name: str
    count: int = 1


class Door:
    def __enter__(self):
        self.is_open = True
        return self

    def __exit__(self, *error):
        pass


@contextlib.contextmanager
def noting(log):
    log.append("in")
    yield log
    log.append("out")


def squares(n):
    return [i * i for i in range(n)]


def total(numbers):
    return len(numbers)


def uses_helper():
    return 2


def registered():
    return []


def age(born):
    return born


def roll():
    return random.Random().random(), 0


def ask():
    return input("n? ") * 2


def setting():
    return "plain"


def greet(name):
    return f"Hello, {name}"


def announce(first, second):
    print("a\nb")
    first()
    second()


def old():
    pass


def logs():
    logging.getLogger("shop").debug("sold %d", 3)


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def notify(service, name):
    return service.send(name.upper())


def scale(values, by=3):
    return values


def traced(function):
    return lambda *args: function(*args)


def ring():
    return [1, [1]]


def shuffled(items, generator):
    return copy.copy(generator).sample(items, len(items))


def noted(table):
    return table


def summed(matrix):
    return matrix.copy()


def every_other(values):
    return values.copy()[::2]


def look_up(text):
    raise KeyError(text)


def doubling(function):
    return lambda *args: function(*args)


def stand_up(values):
    return values.reshape(3, 1)
