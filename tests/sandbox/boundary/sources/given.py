"""A module that the assignment provides."""

from dataclasses import dataclass


class Shape:
    def describe(self):
        return f"area {self.area()}"


@dataclass
class Node:
    value: int
    next: object = None
