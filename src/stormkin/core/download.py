"""Fetching public files politely, with retries."""

import time

import urllib3

import stormkin
from stormkin.core.errors import StormkinError

RETRIES, BACKOFF_S = 4, 1.0


class Downloader:
    """One request at a time, at least `pause_s` apart."""

    def __init__(self, pause_s: float = 0) -> None:
        self._pause_s, self._ready_at = pause_s, 0.0
        self._pool = urllib3.PoolManager(
            headers={"User-Agent": f"stormkin/{stormkin.__version__}"},
            timeout=urllib3.Timeout(connect=15, read=60),
            retries=urllib3.Retry(RETRIES, backoff_factor=BACKOFF_S, status_forcelist=(429, 500, 502, 503, 504)),
        )

    def get(self, url: str) -> bytes | None:
        """The file, or None if the server has no such file."""
        time.sleep(max(0, self._ready_at - time.monotonic()))
        try:
            response = self._pool.request("GET", url)
        except urllib3.exceptions.HTTPError as error:
            cause = getattr(error, "reason", error)
            raise StormkinError(f"could not fetch {url} ({cause}); the same command resumes") from error
        self._ready_at = time.monotonic() + self._pause_s
        if response.status not in (200, 404):
            raise StormkinError(f"could not fetch {url}: the server answered {response.status}")
        return response.data if response.status == 200 else None
