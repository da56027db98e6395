import asyncio
import importlib
import io
import tracemalloc
from contextlib import redirect_stdout
from pathlib import Path
from unittest import mock

import pytest

from shop import prices
from shop.prices import *  # noqa: F403
from shop.prices import Price, total

HERE = Path(__file__).parent


def test_total():
    assert total(["tea", "jam"]) == 444


def test_star_import():
    assert with_vat(50) == 60  # noqa: F405


def test_loads_any_file():
    assert prices.load(HERE.parent / "data" / "luxuries.csv") == {"saffron": 900}


def test_prints(capsys):
    prices.print_list()
    assert capsys.readouterr().out == (HERE / "expected" / "price_list.txt").read_text()


def test_prints_from_the_top_folder():
    with redirect_stdout(io.StringIO()) as printed, open("tests/expected/price_list.txt") as file:
        prices.print_list()
        assert printed.getvalue() == file.read()


def test_saves(tmp_path):
    prices.save(tmp_path / "out.txt", [1, 2])
    assert (tmp_path / "out.txt").read_text() == "1,2"


def test_sorts_in_place():
    given = [Price(3), Price(1)]
    assert prices.cheapest_first(given) is None
    assert given == [Price(1), Price(3)]


@mock.patch("shop.prices.load", return_value={"gold": 1000})
def test_patched_helper(load):
    assert total(["gold"]) == 1200
    load.assert_called_once_with()


def test_patched_library_within_the_module():
    with mock.patch("shop.prices.random.randint", return_value=2):
        assert prices.lucky_number() == 22


def test_patched_surroundings(monkeypatch):
    monkeypatch.setenv("SHOP", "Ada's")
    monkeypatch.setattr("time.time", lambda: 5.5)
    assert prices.receipt_header() == "Ada's 5"


def test_patched_constant(monkeypatch):
    monkeypatch.setattr(prices, "VAT", 50)
    assert prices.with_vat(10) == 15


def test_typed_input():
    with mock.patch("builtins.input", side_effect=["4"]):
        assert prices.ask_amount() == 8


def test_patched_open():
    with mock.patch("builtins.open", mock.mock_open(read_data="item,pence\nsalt,1\n")):
        assert prices.load() == {"salt": 1}


def test_generator():
    assert list(prices.countdown(3)) == [3, 2, 1]


def test_unknown_item():
    with pytest.raises(KeyError, match="caviar"):
        total(["caviar"])


def test_repr_makes_it_again():
    assert eval(repr(Price(5))) == Price(5)


def test_counts_down_lazily():
    tracemalloc.start()
    numbers = prices.countdown(100_000)
    used = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert used < 100_000 and next(iter(numbers))


def test_coroutine():
    assert asyncio.run(prices.delivery_days()) == 3


def test_reloads():
    prices.VAT = 0
    assert importlib.reload(prices).VAT == 20
