"""Generates a class of independent solutions, with disguised copies planted in it.

For each function a student takes one of the assignment's known forms, a few of which are far more
popular than the rest, and then rewrites it in small ways. A rewrite need not keep it correct.
"""

import ast
import random
import re
from dataclasses import dataclass

from autograder.source.catalogue import read_catalogue

DISGUISES = ("verbatim", "renamed", "padded", "reworded", "half")
SHARE_OF_MISTAKES = 0.08
SPELLINGS = {
    "A @ B": ["np.dot(A, B)", "A.dot(B)", "np.matmul(A, B)"],
    "A.dot(B)": ["A @ B", "np.dot(A, B)"],
    "A * B": ["B * A", "np.multiply(A, B)"],
    "A / B": ["1 / B * A", "A * (1 / B)", "1.0 / B * A"],
    "A ** 2": ["A * A", "np.square(A)", "np.power(A, 2)"],
    "-A": ["-1 * A"],
    "len(A)": ["A.shape[0]", "np.shape(A)[0]"],
    "np.sum(A)": ["A.sum()", "sum(A)"],
    "np.mean(A)": ["A.mean()", "np.sum(A) / len(A)"],
    "A.mean()": ["np.mean(A)", "A.sum() / len(A)"],
    "A.T": ["A.transpose()", "np.transpose(A)"],
    "range(A)": ["range(0, A)"],
    "A < B": ["B > A"],
    "A > B": ["B < A"],
    "A >= B": ["B <= A"],
    "A == B": ["B == A"],
}
_PATTERNS = [(ast.parse(form, mode="eval").body, forms) for form, forms in SPELLINGS.items()]
_OWN_SCOPE = ast.Lambda | ast.ListComp | ast.GeneratorExp | ast.DictComp | ast.SetComp | ast.IfExp


@dataclass(frozen=True)
class GeneratedClass:
    """Each student's source, and the copies that were planted among them."""

    sources: dict[str, str]
    planted: dict[frozenset[str], str]  # each copier and their source, with the disguise


def generate(course, name, size, *, copies, variety, seed):
    """Generate a class. `variety` is the chance of each rewrite, wherever one is possible."""
    rng, files, assignment = random.Random(seed), course.files(name), course.assignment(name)
    right = read_catalogue(files.alternatives, assignment)
    wrong = read_catalogue(files.mistakes, assignment)
    reference = ast.parse(files.reference.read_text(encoding="utf-8")).body
    spare = [*reference, *right.support, *wrong.support]
    helpers = {n.name: ast.unparse(n) for n in spare if isinstance(n, ast.FunctionDef)}

    def forms(catalogue, exercise):
        entries = (entry for entry in catalogue.entries if entry.exercise == exercise)
        return [ast.unparse(e.definition).replace(e.name, exercise) for e in entries]

    pools = {e: ([helpers.pop(e), *forms(right, e)], forms(wrong, e)) for e in assignment.exercises}
    for good, _ in pools.values():
        rng.shuffle(good)

    def solve(exercise):
        good, bad = pools[exercise]
        if bad and rng.random() < SHARE_OF_MISTAKES:
            text = rng.choice(bad)
        else:
            [text] = rng.choices(good, [1 / rank for rank in range(1, len(good) + 1)])
        return _rewritten(text, rng, variety)

    def student():
        functions = {exercise: solve(exercise) for exercise in pools}
        while used := _called(helpers, functions):
            functions |= {helper: _rewritten(helpers[helper], rng, variety) for helper in used}
        return functions

    people = {f"s{number:05}": student() for number in range(size - copies)}
    planted = {}
    for number, source in enumerate(rng.sample(sorted(people), copies)):
        disguise = DISGUISES[number % len(DISGUISES)]
        people[f"c{number:05}"] = _disguised(people[source], disguise, student(), rng)
        planted[frozenset((source, f"c{number:05}"))] = disguise
    imports = dict.fromkeys(
        ast.unparse(n) for n in spare if isinstance(n, ast.Import | ast.ImportFrom)
    )
    head = "\n".join(imports)
    sources = {who: "\n\n\n".join([head, *f.values()]) for who, f in people.items()}
    return GeneratedClass(sources, planted)


def _called(helpers, functions):
    words = set(re.findall(r"\w+", "\n".join(functions.values())))
    return sorted(words & helpers.keys() - functions.keys())


def _disguised(functions, disguise, own, rng):
    if disguise == "verbatim":
        return functions
    names = rng.sample(sorted(functions), len(functions))
    copied = {name: _renamed(functions[name], rng) for name in names}
    if disguise == "padded":
        return {name: _padded(text, rng) for name, text in copied.items()}
    if disguise == "reworded":
        return {name: _rewritten(text, rng, 0.1) for name, text in copied.items()}
    if disguise == "half":
        return copied | {name: own[name] for name in names[::2] if name in own}
    return copied


def _renamed(text, rng):
    tree = ast.parse(text)
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    new = {n.id: f"value_{rng.randrange(10**6)}" for n in names if isinstance(n.ctx, ast.Store)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = new.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = new.get(node.arg, node.arg)
    return "\n".join(f"{line}  # my own step" for line in ast.unparse(tree).split("\n"))


def _padded(text, rng):
    [function] = ast.parse(text).body
    filler = rng.choice(["unused = 0", "print('here')", "assert True", "note = [1, 2]"])
    function.body.insert(rng.randrange(len(function.body)), ast.parse(filler).body[0])
    return ast.unparse(function)


def _rewritten(text, rng, chance):
    function = _Respell(rng, chance).visit(ast.parse(text).body[0])
    for node in list(ast.walk(function)):
        if isinstance(node, ast.FunctionDef | ast.For | ast.While | ast.If):
            node.body = [new for old in node.body for new in _in_steps(old, rng, chance)]
    if function.args.args and rng.random() < chance / 2:
        name = rng.choice(function.args.args).arg
        convert = rng.choice(["np.asarray({})", "np.array({})", "np.asarray({}, dtype=float)"])
        function.body.insert(0, ast.parse(f"{name} = {convert.format(name)}").body[0])
    return ast.unparse(ast.fix_missing_locations(function))


def _in_steps(statement, rng, chance):
    """The statement, with some of its parts worked out beforehand."""
    steps = []

    class Hoist(ast.NodeTransformer):
        def visit(self, node):
            if isinstance(node, _OWN_SCOPE | ast.BoolOp):
                return node
            self.generic_visit(node)
            if not isinstance(node, ast.Call | ast.BinOp) or rng.random() >= chance / 2:
                return node
            name = f"step{rng.randrange(100)}"
            steps.append(ast.Assign([ast.Name(name, ast.Store())], node))
            return ast.Name(name, ast.Load())

    if isinstance(statement, ast.Return | ast.Assign | ast.AugAssign) and statement.value:
        statement.value = Hoist().visit(statement.value)
    return [*steps, statement]


class _Respell(ast.NodeTransformer):
    def __init__(self, rng, chance):
        self.rng, self.chance = rng, chance

    def visit(self, node):
        self.generic_visit(node)
        for pattern, forms in _PATTERNS:
            if _matches(pattern, node, parts := {}) and self.rng.random() < self.chance:
                form = self.rng.choice(forms).replace("A", "({A})").replace("B", "({B})")
                texts = {key: ast.unparse(part) for key, part in parts.items()}
                return ast.parse(form.format(**texts), mode="eval").body
        return node


def _matches(pattern, node, parts):
    if isinstance(pattern, ast.Name) and pattern.id in ("A", "B"):
        parts[pattern.id] = node
        return not isinstance(node, ast.Starred)
    if type(pattern) is not type(node):
        return False
    if isinstance(pattern, list):
        pairs = zip(pattern, node, strict=False)
        return len(pattern) == len(node) and all(_matches(p, n, parts) for p, n in pairs)
    if isinstance(pattern, ast.AST):
        return all(_matches(v, getattr(node, k), parts) for k, v in ast.iter_fields(pattern))
    return pattern == node
