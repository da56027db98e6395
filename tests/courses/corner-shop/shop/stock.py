from . import prices


class OutOfStock(Exception):
    pass


class Stock:
    def __init__(self):
        self.count = 0

    def add(self, amount):
        self.count += amount

    def sell(self, amount):
        if amount > self.count:
            raise OutOfStock(f"only {self.count} left")
        self.count -= amount
        return prices.with_vat(amount * 10)
