"""Importing this makes a small plot, so that each guest that is forked finds matplotlib ready."""

import io

from matplotlib import pyplot

pyplot.subplots()[1].plot([0, 1], label="line")
pyplot.legend()
pyplot.savefig(io.BytesIO(), dpi=10)
pyplot.close("all")
