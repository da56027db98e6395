"""Inside the guest: closes matplotlib's figures when Jupyter would, and draws them if asked."""

import contextlib
import importlib
import io
import sys
from collections.abc import Iterator

_PYPLOT = "matplotlib.pyplot"
_MAX_PLOTS = 12
_DOTS_PER_INCH = 80

_keepers: list[list[bytes]] = []


def watch(code: str) -> None:
    """Make `plt.show()` end the figures, before any code that may import it."""
    if "pyplot" in code or "pylab" in code:
        with contextlib.suppress(ImportError):
            importlib.import_module(_PYPLOT)
    if _PYPLOT in sys.modules:
        vars(sys.modules[_PYPLOT])["show"] = show


def show(*args: object, **kwargs: object) -> None:
    """End every open figure."""
    pyplot = sys.modules.get(_PYPLOT)
    if not pyplot:
        return
    for plots in _keepers:
        for number in pyplot.get_fignums()[: _MAX_PLOTS - len(plots)]:
            picture = io.BytesIO()
            with contextlib.suppress(Exception):  # such as a title with broken LaTeX
                pyplot.figure(number).savefig(picture, dpi=_DOTS_PER_INCH, bbox_inches="tight")
                plots.append(picture.getvalue())
    pyplot.close("all")


@contextlib.contextmanager
def of_cell(code: str) -> Iterator[None]:
    """End the figures that the body leaves open."""
    watch(code)
    try:
        yield
    finally:
        show()


@contextlib.contextmanager
def kept() -> Iterator[list[bytes]]:
    """Collect each figure that the body ends, as a PNG."""
    _keepers.append([])
    try:
        yield _keepers[-1]
    finally:
        _keepers.pop()
