"""Looks up the packages that are installed."""

from functools import cache
from importlib import metadata


@cache
def installed_version(package: str) -> str | None:
    """Give the version of one package here, or None if it is not installed."""
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None
