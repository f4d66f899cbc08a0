"""Running one function over many frames on a Dask cluster. Only the calling process ever writes."""

import asyncio
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from stormkin.core.errors import StormkinError, needs_extra
from stormkin.core.parallel import Mapper, in_order, parallel_map

if TYPE_CHECKING:
    from distributed import Client

T = TypeVar("T")
R = TypeVar("R")

CONNECT_S, FIRST_WORKER_S = 10, 300


@contextmanager
def mapper_for(scheduler: str | None) -> Iterator[Mapper]:
    """`parallel_map`, or its like on the cluster whose scheduler is at that address."""
    if scheduler is None:
        yield parallel_map
        return
    with needs_extra("cluster"):
        from distributed import Client, KilledWorker
    try:
        _knock(scheduler)
        client = Client(scheduler, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise StormkinError(f"no Dask scheduler answers at {scheduler}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=FIRST_WORKER_S)
            yield partial(_on_cluster, client)
        except (KilledWorker, TimeoutError) as error:
            raise StormkinError(f"the cluster at {scheduler} has no worker that lasts; see its logs") from error


def _knock(address: str) -> None:
    """Dask's own timeout stops at the handshake, so a wrong port that listens would hang for ever."""
    from distributed import Security
    from distributed.comm import connect

    async def knock() -> None:
        await (await connect(address, **Security().get_connection_args("client"))).close()

    with ThreadPoolExecutor(1) as thread:  # A notebook's own thread already has an event loop.
        thread.submit(asyncio.run, asyncio.wait_for(knock(), CONNECT_S)).result()


def _on_cluster(client: "Client", function: Callable[[T], R], items: Iterable[T], per_task: int = 1) -> Iterator[R]:
    """Dask runs a task again if its worker dies, which is safe because tasks only read."""

    def submit(work: Callable[[], list[R]]) -> Callable[[], list[R]]:
        return client.submit(work, key=f"stormkin-{uuid.uuid4().hex}").result

    return in_order(submit, function, items, per_task, sum(client.nthreads().values()))
