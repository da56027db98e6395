import csv
import os
import random
import time
from dataclasses import dataclass

VAT = 20


@dataclass(frozen=True, order=True)
class Price:
    pence: int


def load(path="data/prices.csv"):
    with open(path, newline="") as file:
        return {row["item"]: int(row["pence"]) for row in csv.DictReader(file)}


def with_vat(pence):
    """Add the tax.

    >>> with_vat(100)
    120
    """
    return pence + pence * VAT // 100


def total(items):
    prices = load()
    return with_vat(sum(prices[item] for item in items))


def cheapest_first(prices):
    prices.sort()


def print_list():
    for item, pence in load().items():
        print(item.upper(), pence)


def save(path, prices):
    with open(path, "w") as file:
        file.write(",".join(map(str, prices)))


def lucky_number():
    return random.randint(1, 9) * 11


def receipt_header():
    return f"{os.environ.get('SHOP', 'shop')} {int(time.time())}"


def ask_amount():
    return int(input("How many? ")) * 2


def countdown(start):
    yield from range(start, 0, -1)


async def delivery_days():
    return 3
