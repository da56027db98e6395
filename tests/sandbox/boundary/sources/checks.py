"""Checks as instructors write them. Each passes on `right.py` and fails on `wrong.py`."""

import collections
import contextlib
import copy
import dataclasses
import datetime
import enum
import inspect
import io
import json
import logging
import random
import tempfile
import types
import unittest
import warnings
from collections.abc import Hashable, Iterator
from decimal import Decimal
from pathlib import Path
from unittest import mock

import given
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from autograder.checks import expect

pytestmark = pytest.mark.exercise("echo")
Pair = collections.namedtuple("Pair", "x y")
SET_UP = []


class TestInUnittestStyle(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        SET_UP.append("class")

    @pytest.fixture(autouse=True)
    def _work(self, student):
        self.work = student

    def test_assert_equal(self):
        self.assertEqual(self.work.answer(), "yes")

    def test_sub_test(self):
        for number in range(2):
            with self.subTest(number=number):
                self.assertTrue(number or self.work.answer() == "yes")

    def test_cleanup(self):
        self.addCleanup(lambda: self.assertEqual(self.work.answer(), "yes"))
        self.assertEqual(SET_UP.count("class"), 1)

    def test_assert_logs(self):
        with self.assertLogs("shop", "INFO"):
            self.work.logs()

    def test_assert_raises(self):
        with self.assertRaises(self.work.OutOfStock) as caught:
            self.work.sell(2)
        self.assertEqual(caught.exception.missing, 2)


if pytest.version_tuple >= (9,):  # which brought the fixture

    def test_subtests(student, subtests):
        for number in range(2):
            with subtests.test(number=number):
                assert number or student.answer() == "yes"


@pytest.fixture
def checked_afterwards(student):
    yield
    assert student.answer() == "yes"


def test_a_fixtures_teardown(checked_afterwards):
    assert checked_afterwards is None


@pytest.fixture(scope="module")
def bag(student):
    SET_UP.append("module")
    items = []
    return student.Bag(items), items


@pytest.mark.parametrize("item", [1, 2])
def test_a_module_fixture_lasts(bag, item):
    bag[0].add(item)
    assert (bag[1], SET_UP.count("module")) == ([1, 2][:item], 1)


@pytest.fixture(params=[1])
def doubled(request):
    return request.param * 2


def test_a_parametrized_fixture(student, doubled):
    assert student.echo(doubled) == 2


def test_rows_are_separate(student):
    rows = student.grid(3)
    rows[0][0] = 1
    assert rows[1][0] == 0


def test_a_clone_is_new(student):
    xs = [1, 2]
    assert student.clone(xs) is not xs


def test_a_deep_clone_is_new_inside(student):
    xs = [[1], [2]]
    assert student.deep_clone(xs)[0] is not xs[0]


@pytest.mark.parametrize(
    "value",
    [[1], {"a": 1}, (1, [2]), {1}, np.ones(2), "word", object(), len, int, np.mean, float("nan")],
    ids=range(11),
)
def test_a_result_is_its_argument(student, value):
    assert student.echo(value) is value


@pytest.mark.parametrize("order", ["C", "F", "scattered"])
def test_a_result_views_its_argument(student, order):
    whole = np.arange(24.0).reshape(4, 6)
    table = whole[1:, ::2] if order == "scattered" else np.array(whole, order=order)
    student.first_row(table)[1] = -1
    assert table[0, 1] == -1


def test_a_result_does_not_view_its_argument(student):
    matrix = np.ones((3, 4))[:, :2]
    assert not np.shares_memory(student.transposed_copy(matrix), matrix)


def test_a_change_to_a_view_reaches_its_base(student):
    matrix = np.zeros((2, 2))
    student.fill(matrix[:, 0], 5)
    assert matrix.tolist() == [[5, 0], [5, 0]]


def test_one_argument_views_another(student):
    whole = np.zeros(4)
    assert student.fill_then_sum(whole=whole, target=whole[1:]) == 3


def test_one_argument_views_a_later_one(student):
    whole = np.zeros(4)
    assert student.fill_then_sum(whole[1:], whole) == 3


def test_one_list_twice(student):
    items = []
    student.append_to_each([items, items], 1)
    assert items == [1, 1]


def test_a_read_only_array(student):
    array = np.zeros(2)
    array.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        student.fill(array, 1)


def test_a_list_that_holds_itself(student):
    ring = student.ring()
    assert ring[1] is ring


def test_a_frame_keeps_its_own_arithmetic(student):
    frame = pd.DataFrame({"a": [1.0, 2, 4], "b": [3, 1, 2]}, index=list("xyz"))
    pd.testing.assert_frame_equal(student.standardise(frame), (frame - frame.mean()) / frame.std())


def test_apply_and_the_index(student):
    frame = pd.DataFrame({"name": ["ab", "c"], "n": [1, 2]}, index=[5, 7])
    expect.close(student.lengths(frame), pd.Series([2, 1], index=[5, 7]))


def test_labels_count(student):
    frame = pd.DataFrame({"kind": list("aba"), "n": [1, 2, 3]})
    expect.equal(student.totals(frame), pd.Series({"a": 4, "b": 2}))


def test_a_frame_is_changed_in_place(student):
    frame = pd.DataFrame({"a": [1], "b": [2]})
    student.add_total(frame)
    assert frame["total"].tolist() == [3]


def test_a_file_with_a_computed_name(student):
    assert student.load("test") == "2\n"


def test_a_file_by_its_full_path(student):
    assert student.read(Path(given.__file__).with_name("test.csv")) == "2\n"


def test_a_file_beside_the_module(student):
    assert student.beside_me() == Path("train.csv").read_text()


def test_tmp_path_in(student, tmp_path):
    (tmp_path / "in.txt").write_text("text")
    assert student.read(tmp_path / "in.txt") == "text"


def test_tmp_path_out(student, tmp_path):
    student.save(str(tmp_path / "out.json"), [1])
    assert json.loads((tmp_path / "out.json").read_text()) == [1]


def test_tmpdir(student, tmpdir):
    tmpdir.join("in.txt").write("text")
    assert student.read(tmpdir.join("in.txt")) == "text"


def test_a_temporary_directory(student):
    with tempfile.TemporaryDirectory() as folder:
        student.save(f"{folder}/out", 1)
        assert Path(folder, "out").exists()


def test_another_working_folder(student, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    student.save("here", 1)
    assert (tmp_path / "here").exists()


def test_file_objects(student, tmp_path):
    student.write_to(text := io.StringIO())
    with (tmp_path / "file").open("w") as file:
        student.write_to(file)
    assert text.getvalue() == (tmp_path / "file").read_text() == "hello\n"


def test_a_date(student):
    assert student.next_day(datetime.date(2024, 2, 28)) == datetime.date(2024, 2, 29)


def test_a_decimal(student):
    assert student.price("0.10") == Decimal("0.1")


def test_named_tuples(student):
    middle = student.midpoint(Pair(0, 0), student.Point(2, y=4))
    assert (middle, middle.y, middle._asdict()) == ((1, 2), 2, {"x": 1, "y": 2})
    assert isinstance(middle, tuple)
    assert type(middle) is student.Point


def test_a_deque(student):
    items = student.last_two([1, 2, 3])
    items.append(4)
    assert items == collections.deque([3, 4])


def test_a_counter(student):
    assert student.count("aab").most_common(1) == [("a", 2)]


def test_a_defaultdict(student):
    assert student.groups(["ab"])["z"] == []


def test_dictionary_keys(student):
    assert student.keys({"a": 1, "b": 2}) == {"b", "a"}


def test_a_sparse_matrix(student):
    product = student.gram(scipy.sparse.csr_matrix([[1, 0], [0, 2]]))
    assert scipy.sparse.issparse(product)
    assert product.toarray().tolist() == [[1, 0], [0, 4]]


def test_the_exact_exception(student):
    with pytest.raises(ValueError) as caught:
        student.parse("")
    assert (caught.type, caught.value.args) == (ValueError, ("empty", 0))


def test_a_librarys_exceptions(student):
    with pytest.raises(np.linalg.LinAlgError):
        student.invert(np.zeros((2, 2)))
    with pytest.raises(json.JSONDecodeError) as caught:
        student.parse("[1,")
    assert caught.value.pos == 3


def test_an_os_error(student):
    with pytest.raises(FileNotFoundError) as caught:
        student.read("nowhere")
    assert (caught.value.errno, caught.value.filename) == (2, "nowhere")


def test_system_exit(student):
    with pytest.raises(SystemExit) as caught:
        student.leave(3)
    assert caught.value.code == 3


def test_the_students_exception(student):
    with pytest.raises(student.ShopError, match="2 short") as caught:
        student.sell(2)
    assert type(caught.value) is student.OutOfStock
    assert type(caught.value.__cause__) is KeyError


def test_an_exceptions_ancestry(student):
    assert issubclass(student.ShopError, ValueError)


def test_the_checks_own_exception(student):
    class Flaky(Exception):
        pass

    assert student.retry(mock.Mock(side_effect=[Flaky(), 5]), Flaky) == 5
    error = Flaky()
    with pytest.raises(Flaky) as caught:
        student.retry(mock.Mock(side_effect=error), KeyError)
    assert caught.value is error


def test_assigning_into_an_attribute(student):
    net = student.Net()
    net.params["W"] = np.array([1.0, 2.0])
    assert net.loss() == 5


def test_a_numerical_gradient(student):
    net = student.Net()
    weights, before = net.params["W"], net.loss()
    weights[0] += 1e-6
    assert (net.loss() - before) / 1e-6 == pytest.approx(2, rel=1e-3)


def test_appending_to_an_attribute(student):
    net = student.Net()
    net.items.append(1)
    assert net.size() == 1


def test_an_object_keeps_its_argument(student):
    items = []
    bag = student.Bag(items)
    bag.add(1)
    assert items == [1]
    assert bag.items is items


def test_operators(student):
    vector = student.Vector(3, 4)
    assert abs(vector) == 5
    assert [(vector / 2).pair, (vector**2).pair, (2 * vector).pair] == [(1.5, 2), (9, 16), (6, 8)]
    assert -vector == student.Vector(-3, -4)
    same = vector
    vector += student.Vector(1, 1)
    assert (same is vector, same.x) == (True, 4)
    with pytest.raises(TypeError):
        vector * 2


def test_order_and_text(student):
    small, large = student.Vector.zero(), student.Vector(1, 2)
    assert sorted([large, small]) == [small, large]
    assert large >= small
    assert (repr(large), str(large), f"{large:.1f}") == ("Vector(1, 2)", "Vector(1, 2)", "<1.0>")


def test_hashing(student):
    assert isinstance(student.Vector(1, 2), Hashable)
    assert len({student.Vector(1, 2), student.Vector(1, 2)}) == 1
    index = student.index_by_vector([student.Vector(1, 2), student.Vector(3, 4)])
    assert index[student.Vector(3, 4)] == 1


def test_another_type_is_unequal(student):
    assert student.Vector(1, 2) != "text"


def test_copying_an_object(student):
    bag = student.Bag([])
    copy.deepcopy(bag).add(1)
    copy.copy(bag).add(2)
    assert vars(bag) == {"items": [2]}


def test_inheritance(student):
    dog = student.Dog()
    assert isinstance(dog, student.Animal)
    assert issubclass(student.Dog, student.Animal)
    assert (type(dog).__name__, student.Dog.legs, dog.__doc__) == ("Dog", 4, "Barks.")
    assert not callable(dog)
    assert inspect.isclass(student.Dog)
    with pytest.raises(TypeError):
        student.Animal()


def test_a_provided_base_class(student):
    assert isinstance(student.Square(), given.Shape)
    assert student.Square().describe() == "area 4"


def test_a_provided_class_both_ways(student):
    assert student.leaf(1) == given.Node(1)
    assert student.emptied(given.Node(1, 2)) == given.Node(1)
    assert student.depth(given.Node(1, given.Node(2))) == 2


def test_a_subclass_of_list(student):
    stack = student.Stack()
    stack.push(1)
    stack.append(2)
    stack.insert(0, 9)
    assert (stack, student.total(stack), isinstance(stack, list)) == ([9, 2, 4], 15, True)


def test_an_enum(student):
    assert [colour.name for colour in student.Colour] == ["RED", "BLUE"]
    assert student.Colour(1) is student.Colour["RED"] is student.Colour.RED
    assert isinstance(student.Colour.RED, enum.Enum)


def test_a_dataclass(student):
    item = student.Item("tea")
    assert item == student.Item("tea", 1)
    assert dataclasses.asdict(dataclasses.replace(item, count=2)) == {"name": "tea", "count": 2}
    assert list(student.Item.__annotations__) == ["name", "count"]
    with pytest.raises(dataclasses.FrozenInstanceError):
        item.count = 2


def test_a_context_manager(student):
    with student.Door() as door:
        assert door.is_open
        raise KeyError
    assert not door.is_open


def test_a_generator_as_context_manager(student):
    log = []
    with pytest.raises(ZeroDivisionError), student.noting(log):
        log.append(1 / 0)
    assert log == ["in", "out"]


def test_a_generator(student):
    squares = student.squares(3)
    assert isinstance(squares, types.GeneratorType | Iterator)
    assert inspect.isgeneratorfunction(student.squares)
    assert (next(squares), list(squares)) == (0, [1, 4])


def test_a_generator_as_argument(student):
    assert student.total(n for n in range(4)) == 6


def test_a_signature(student):
    assert inspect.signature(student.scale).parameters["factor"].default == 2
    assert student.scale.__doc__ == "Multiply each value."


def test_a_decorator(student):
    def add(a, b):
        """Adds."""
        return a + b

    traced = student.traced(add)
    assert (traced(1, 2), traced.__name__, traced.__doc__) == (3, "add", "Adds.")


def test_monkeypatch(student, monkeypatch):
    monkeypatch.setattr(student, "helper", lambda: 5)
    monkeypatch.setitem(student.REGISTRY, "a", 1)
    assert (student.uses_helper(), student.registered()) == (10, ["a"])


def test_monkeypatch_by_name(student, monkeypatch):
    assert (student.uses_helper(), student.registered()) == (2, [])
    monkeypatch.setattr("shop.RATE", 7)
    assert student.uses_helper() == 7


def test_patch_object(student):
    with mock.patch.object(student, "helper", return_value=4) as helper:
        assert student.uses_helper() == 8
    helper.assert_called_once_with()
    assert student.uses_helper() == 2


@mock.patch("shop.helper", return_value=3)
def test_patch_by_name(helper, student):
    assert student.uses_helper() == 6


def test_assigning_a_helper(student):
    original, student.helper = student.helper, lambda: 9
    result, student.helper = student.uses_helper(), original
    assert result == 18


def test_patching_a_method(student):
    with mock.patch.object(student.Net, "size", return_value=4):
        assert student.Net().doubled_size() == 8
    assert student.Net().doubled_size() == 0


def test_patching_a_library(student):
    with mock.patch("time.time", return_value=100):
        assert student.age(40) == 60
    assert student.age(40) > 1000


def test_a_mock_object(student):
    service = mock.MagicMock()
    service.send.return_value = "sent"
    assert student.notify(service, "ada") == "sent"
    assert service.mock_calls == [mock.call.send("ADA", urgent=True)]


def test_a_fake_object(student):
    class Service:
        def send(self, name, urgent=False):
            return name, urgent

    assert student.notify(Service(), "ada") == ("ADA", True)


def test_a_random_generator_moves_on(student):
    generator, twin = random.Random(1), random.Random(1)
    assert student.shuffled([1, 2, 3], generator) == twin.sample([1, 2, 3], 3)
    assert generator.random() == twin.random()


def test_global_seeds(student):
    def seed():
        random.seed(4)
        np.random.seed(4)

    seed()
    expected = random.randint(1, 10**9), np.random.randint(10**9)
    for _ in range(2):
        seed()
        assert student.roll() == expected


def test_patched_input(student, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda prompt: "4")
    assert student.ask() == 8


def test_patched_stdin(student, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("4\n5\n"))
    assert [student.ask(), student.ask(), capsys.readouterr().out] == [8, 10, "n? n? "]


def test_an_environment_variable(student, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("SHOP_MODE", "sale")
        assert student.setting() == "sale"
    assert student.setting() == "plain"


def test_redirected_output(student):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        student.greet("Ada")
    assert printed.getvalue() == "Hello, Ada\n"


def test_long_output(student, capfd):
    student.greet("a" * 100_000)
    assert len(capfd.readouterr().out) == 100_008


def test_output_keeps_its_order(student, capsys):
    student.announce(lambda: print(1), lambda: print(2))
    assert capsys.readouterr().out.split() == ["a", "1", "b", "2"]


def test_a_warning(student):
    with pytest.warns(DeprecationWarning, match="use new"):
        student.old()


def test_no_warning(student):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        student.sigmoid(np.array([-1000.0]))


def test_no_overflow(student):
    with np.errstate(over="raise"):
        student.sigmoid(np.array([-1000.0]))


def test_a_log_record(student, caplog):
    with caplog.at_level(logging.INFO):
        student.logs()
    assert caplog.record_tuples == [("shop", logging.INFO, "sold 3")]


def test_a_tables_notes(student):
    table = pd.DataFrame({"a": [1, 2]})
    table.attrs["unit"] = "m"
    assert student.noted(table).attrs == {"unit": "m", "rows": 2}


def test_repeated_cells_of_a_sparse_matrix(student):
    assert student.summed(scipy.sparse.coo_array(([1, 1], ([0, 0], [0, 0])))).nnz == 1


def test_an_array_that_owns_its_data(student):
    assert student.every_other(np.arange(6)).base is None


def test_a_hidden_context(student):
    with pytest.raises(KeyError) as raised:
        student.look_up("x")
    assert raised.value.__suppress_context__


def test_a_decorated_method(student):
    class Till:
        @student.doubling
        def total(self, pence):
            return pence

    assert Till().total(3) == 6


def test_the_shape_of_a_read_only_argument(student):
    values = np.ones(3)
    values.flags.writeable = False
    student.stand_up(values)
    assert values.shape == (3, 1)
