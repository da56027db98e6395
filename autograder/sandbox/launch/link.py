"""A running guest process, as the trusted side sees it, and the time that it is allowed."""

from dataclasses import dataclass
from pathlib import Path
from time import monotonic, thread_time  # a check may patch `time`
from typing import Protocol

from autograder.model.judgement import Verdict

# What the guest spends on carrying one callback is not the student's doing.
_CALLBACK_ALLOWANCE = 1e-4
# Nor is looking for changes in shared values, which takes it about as long as it takes us.
_SWEEP_ALLOWANCE = 2
_CHARGE_SECONDS = 0.005  # reading the clocks after every message would take longer than most calls


class Stopped(BaseException):
    """Raised once the guest is gone. It is no Exception, so that no check swallows it."""

    def __init__(self, verdict: Verdict, reason: str) -> None:
        super().__init__(reason)
        self.verdict = verdict
        self.reason = reason  # always our own words
        self.where: tuple[int, int] | None = None


class Link(Protocol):
    """A running guest process."""

    folder: Path  # its scratch folder, which the checks share

    def hand_over_files(self) -> None:
        """Let the guest use whatever we have put in its folder."""

    def write(self, data: memoryview) -> int:
        """Send some of `data`, perhaps none, after a short wait."""

    def read(self) -> bytes | None:
        """Give None after a short wait for nothing, and b"" once the guest has ended."""

    def spent(self) -> float:
        """Give the seconds charged to the guest so far. Raises `Stopped` past any other limit."""

    def out_of_time(self) -> Stopped:
        """Interrupt the guest, and say what it was doing."""

    def close(self) -> int:
        """End the guest. Gives its exit code, negative for a signal."""


@dataclass
class Budget:
    """Seconds for the student's code, and as many again for our callbacks to serve it."""

    seconds: float
    per_call: float = float("inf")
    own: float = 0
    callbacks: float = 0
    sweeping: float = 0  # spent looking for changes in shared values, and charged to nobody


class Meter:
    """Charges a guest's time, and ours in serving it, to a budget."""

    def __init__(self, link: Link) -> None:
        self.budget = Budget(10)
        self._link = link
        self._guest_clock, self._our_clock = 0.0, thread_time()
        self._charged_at = 0.0
        self.has_served = False
        self._call_limit = 0.0

    def begin_call(self) -> None:
        """Note that a check has made a request."""
        self.has_served = False
        self._call_limit = self.budget.own + self.budget.per_call

    def begin_callback(self) -> None:
        """Note that the guest has made a request."""
        self.budget.own -= _CALLBACK_ALLOWANCE
        if not self.has_served:
            self.has_served, self._our_clock = True, thread_time()

    def refund_sweep(self, seconds: float) -> None:
        """Give back the time that a look for changes took on both sides."""
        self.budget.sweeping += seconds
        self.budget.own -= seconds * _SWEEP_ALLOWANCE
        self.budget.callbacks -= seconds * self.has_served

    def is_overdrawn(self) -> bool:
        """Bring the budget up to date, and say whether it is used up."""
        now = monotonic()
        if now < self._charged_at + _CHARGE_SECONDS:
            return False
        budget, guest_clock, our_clock = self.budget, self._link.spent(), thread_time()
        budget.own += guest_clock - self._guest_clock
        budget.callbacks += (our_clock - self._our_clock) * self.has_served
        self._guest_clock, self._our_clock, self._charged_at = guest_clock, our_clock, now
        return budget.own > min(budget.seconds, self._call_limit) or (
            budget.callbacks > budget.seconds
        )
