"""Fetching a file once, into the user's cache."""

from __future__ import annotations

import hashlib
from pathlib import Path

from mtcontrol._files import make_folder, replacing

_TIMEOUT_SECONDS = 20


def cache_folder() -> Path:
    """Where downloads are kept: the system's usual cache folder for this user."""
    import platformdirs

    return platformdirs.user_cache_path("mtcontrol", appauthor=False)


def fetch(url: str, name: str, *, sha256: str, size: int, remedy: str) -> Path:
    """The cached file ``name``, which is downloaded unless it is there with the right checksum.

    No more than the ``size`` bytes that the file should have are taken. An OSError says why a
    download failed, and ends with ``remedy``.
    """
    import http.client
    import urllib.request

    path = cache_folder() / name
    if path.is_file() and _checksum(path.read_bytes()) == sha256:
        return path
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            content = response.read(size + 1)
    except (OSError, http.client.HTTPException) as error:
        if isinstance(error, urllib.request.HTTPError):
            error.close()
            cause = f"the server answered {error.code} {error.reason}"
        else:
            cause = f"{getattr(error, 'reason', error)}; is this computer offline?"
        raise OSError(f"cannot download {url} ({cause}). {remedy}") from None
    if _checksum(content) != sha256:
        raise OSError(
            f"the download of {url} has the wrong checksum, so it was cut short or is another "
            f"file, and was not kept. {remedy}"
        )
    make_folder(path.parent)
    with replacing(path) as scratch:
        scratch.write_bytes(content)
    return path


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
