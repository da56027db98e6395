"""Names the topics in which known mistakes are learnt, each when a work first needs it."""

CATALOGUE = ""  # the topic of the catalogue's own entries


def pairs_in(exercise: str) -> str:
    """Name the topic of what an exercise's entries do two at a time."""
    return f"pairs in {exercise}"


def inline_in(exercise: str) -> str:
    """Name the topic of what its prerequisites' entries do when an exercise has them inline."""
    return f"inline in {exercise}"
