import threading
import unittest

import pytest
from gradescope_utils.autograder_utils.decorators import visibility

import shop
from shop.stock import OutOfStock, Stock

SECRET_AMOUNT = 4217


class Selling(unittest.TestCase):
    def setUp(self):
        self.stock = Stock()

    @visibility("visible")
    def test_starts_empty(self):
        """A new stock is empty."""
        self.assertEqual(self.stock.count, 0)

    # The amount is odd on purpose.
    def test_adds(self):
        self.stock.add(SECRET_AMOUNT)
        self.assertEqual(self.stock.count, SECRET_AMOUNT)

    def test_refuses_to_oversell(self):
        for amount in (1, 2):
            with self.subTest(amount), self.assertRaisesRegex(OutOfStock, "only 0"):
                self.stock.sell(amount)

    @unittest.skip("for next year")
    def test_refunds(self):
        self.stock.refund(1)


@pytest.mark.parametrize(("amount", "left"), [(1, 4), (5, 0), (0, 5)])
def test_sells(stock, amount, left):
    stock.sell(amount)
    assert stock.count == left


def test_first_delivery(shared_stock):
    shared_stock.add(2)


def test_second_delivery(shared_stock):
    shared_stock.add(2)
    assert shared_stock.count == 4


def test_the_package_offers_it():
    assert shop.Stock is Stock
    assert issubclass(shop.OutOfStock, Exception)


def test_can_be_extended():
    class Doubled(Stock):
        def add(self, amount):
            super().add(2 * amount)

    stock = Doubled()
    stock.add(1)
    assert stock.count == 2


def test_from_threads(stock):
    threads = [threading.Thread(target=stock.add, args=[1]) for _ in range(2)]
    for thread in threads:
        thread.start()
        thread.join()
    assert stock.count == 7
