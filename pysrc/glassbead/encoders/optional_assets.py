"""Encoder files that a task can do without, and whose need is known only once its input is parsed.

In the page, the first check for such a file aborts the request. The worker tries to download the file, and
then repeats the request, in which the check gives the result.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from glassbead.inputs.examples import SITE_DIRECTORY

_attempted_names: ContextVar[Collection[str] | None] = ContextVar("attempted_names", default=None)


class AssetRequest(BaseException):
    """Aborts a request so that the asset `args[0]` can be downloaded. No error handler may catch it."""


def is_asset_installed(name: str) -> bool:
    """Return whether the site has the file `name`. Within `allow_asset_requests`, it may raise AssetRequest."""
    if (SITE_DIRECTORY / name).exists():
        return True
    attempted_names = _attempted_names.get()
    if attempted_names is not None and name not in attempted_names:
        raise AssetRequest(name)
    return False


@contextmanager
def allow_asset_requests(attempted_names: Collection[str]) -> Iterator[None]:
    """Let `is_asset_installed` request any missing asset that is not in `attempted_names`."""
    token = _attempted_names.set(attempted_names)
    try:
        yield
    finally:
        _attempted_names.reset(token)
