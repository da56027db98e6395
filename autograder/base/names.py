"""Names from outside, made safe to store and simple to compare."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

_NOT_STORABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_NOT_IN_A_FOLDER_NAME = re.compile(r'[/\\:*?"<>|]|^[. ]|[. ]$')
_WINDOWS_DEVICE = re.compile(r"(?i)^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))")
_COPY_MARKS = re.compile(r"^copy of |(-\d+|-[0-9a-f-]{36}| ?\(\d+\)|-copy\d+|( -)? copy)$")
_ID_BYTES = 120


def storable(text: str) -> str:
    """Give `text` in NFC, with a mark for each control character or byte that was not text."""
    return unicodedata.normalize("NFC", _NOT_STORABLE.sub("\ufffd", text))


def folded(text: str) -> str:
    """Give `text` as a disk that ignores case and Unicode form compares it."""
    return unicodedata.normalize("NFC", text.casefold())


def words(text: str) -> list[str]:
    """Split `text` into lower-case words, so that `Full name` and `full_name` are alike."""
    return re.findall(r"[^\W_]+", folded(text))


def spellings(title: str) -> str:
    """Give a pattern that matches `title` with any separator between its words."""
    return "[-_ ]?".join(map(re.escape, words(title)))


def without_copy_marks(stem: str) -> str:
    """Give a file's stem without the marks that copying adds.

    `helpers-1`, `helpers (2)` and `Copy of helpers` all give `helpers`.
    """
    return _COPY_MARKS.sub("", folded(stem))


def safe_id(text: str) -> str:
    """Make `text` a folder name for any system. If it must change, a digest keeps it distinct."""
    name = _WINDOWS_DEVICE.sub("_", _NOT_IN_A_FOLDER_NAME.sub("_", storable(text)))
    name = name.encode()[:_ID_BYTES].decode(errors="ignore")
    return name if name and name == unicodedata.normalize("NFC", text) else _marked(name, text)


def distinct_ids(texts: Iterable[str]) -> dict[str, str]:
    """Give each text a safe id, such that no disk takes two of them for one."""
    alike = defaultdict(list)
    for text in set(texts):
        alike[folded(safe_id(text))].append(text)
    return {
        text: safe_id(text) if len(group) == 1 or text == plain else _marked(safe_id(text), text)
        for plain, group in alike.items()
        for text in group
    }


def _marked(name: str, text: str) -> str:
    digest = hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
    return f"{name}-{digest[:8]}"
