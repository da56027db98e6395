"""One assignment's records: hand-ins, attempts and decisions, a folder per student."""

from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import compress

from msgspec.structs import replace

from autograder.records.disk import Disk
from autograder.records.formats import (
    AnyDecision,
    Attempt,
    Basis,
    Grading,
    Receipt,
    StoredFile,
    digest,
)
from autograder.submission import HandedFile, HandIn


def now() -> datetime:
    return datetime.now(UTC)


def attempt_key(work: str, basis: Basis) -> str:
    return digest([work, basis])[:32]


class Store:
    def __init__(self, disk: Disk, name: str) -> None:
        self.disk = disk
        self._folder = f"assignments/{name}"

    def folders(self) -> set[str]:
        return self.disk.names(self._folder)

    def receipts(self, student: str) -> list[Receipt]:
        return self.disk.load(self._path(student, "hand-ins"), list[Receipt], [])

    def receive(self, student: str, hand_ins: Iterable[HandIn], at: datetime) -> list[bool]:
        """Keep what one download holds of a student's, and say which hand-ins were new."""
        before = self.receipts(student)
        arrived = [Receipt(0, h.origin, self._keep_all(h), h.held, at) for h in hand_ins]
        are_new = [not _is_known(receipt, before, len(arrived)) for receipt in arrived]
        if any(are_new):
            last = max((old.number for old in before + self._withdrawn(student)), default=0)
            new = enumerate(compress(arrived, are_new), last + 1)
            numbered = [replace(receipt, number=number) for number, receipt in new]
            self.disk.save(self._path(student, "hand-ins"), before + numbered, durable=True)
        return are_new

    def withdraw(self, student: str, collected_at: datetime) -> None:
        """Set aside what one collection brought. The files stay."""
        kept, withdrawn = [], self._withdrawn(student)
        for receipt in self.receipts(student):
            if receipt.collected_at == collected_at:
                withdrawn.append(receipt)
            else:
                kept.append(receipt)
        self.disk.save(self._path(student, "withdrawn"), withdrawn, durable=True)
        self.disk.save(self._path(student, "hand-ins"), kept, durable=True)

    def hand_in(self, receipt: Receipt) -> HandIn:
        """The hand-in as it arrived, bytes and all."""
        return HandIn(receipt.origin, tuple(map(self._fetch, receipt.files)), receipt.held)

    def attempt(self, student: str, key: str) -> Attempt | None:
        return self.disk.recall(self._path(student, f"attempts/{key}"), Attempt) if key else None

    def add_attempt(self, student: str, key: str, attempt: Attempt) -> None:
        self.disk.save(self._path(student, f"attempts/{key}"), attempt, durable=False)

    def grading(self, student: str) -> Grading:
        return self.disk.recall(self._path(student, "grading"), Grading) or Grading()

    def set_grading(self, student: str, grading: Grading) -> None:
        self.disk.save(self._path(student, "grading"), grading, durable=False)

    def decisions(self, student: str) -> list[AnyDecision]:
        return self.disk.load(self._path(student, "decisions"), list[AnyDecision], [])

    def decide(self, student: str, *decisions: AnyDecision) -> None:
        log = [*self.decisions(student), *decisions]
        self.disk.save(self._path(student, "decisions"), log, durable=True)

    def _withdrawn(self, student: str) -> list[Receipt]:
        return self.disk.load(self._path(student, "withdrawn"), list[Receipt], [])

    def _path(self, student: str, name: str) -> str:
        return f"{self._folder}/{student}/{name}.json"

    def _keep_all(self, hand_in: HandIn) -> tuple[StoredFile, ...]:
        return tuple(map(self._keep, sorted(hand_in.files, key=lambda file: file.path)))

    def _keep(self, file: HandedFile) -> StoredFile:
        if file.data is None:
            return StoredFile(file.path, None, file.unread)
        sha256 = digest(file.data)
        if not self.disk.has(file_path(sha256)):
            self.disk.write(file_path(sha256), file.data, durable=True)
        return StoredFile(file.path, sha256, file.unread)

    def _fetch(self, file: StoredFile) -> HandedFile:
        if file.sha256 is None:
            return HandedFile(file.path, None, file.unread)
        data = self.disk.read(file_path(file.sha256))
        if data is None or digest(data) != file.sha256:
            raise self.disk.damaged(file_path(file.sha256), f"it should hold {file.path}")
        return HandedFile(file.path, data, file.unread)


def file_path(sha256: str) -> str:
    return f"files/{sha256[:2]}/{sha256}"


def _is_known(new: Receipt, receipts: list[Receipt], download_size: int) -> bool:
    origin = new.origin
    earlier = [old for old in receipts if old.origin.platform == origin.platform]
    # A time, or Canvas's attachment id, tells an old download from the same work handed in again.
    if origin.submitted_at is None and origin.platform != "canvas":
        earlier = earlier[-download_size:]
    same = (origin, new.files, new.held)
    return any((old.origin, old.files, old.held) == same for old in earlier)
