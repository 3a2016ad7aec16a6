"""Running a job on a Dask cluster that exists already."""

import asyncio
import contextlib
import functools
import queue
import time
import warnings
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any

from teem.batch import dask_worker
from teem.batch.job import Job, Outcome, Run, versions
from teem.batch.local import POLL_INTERVAL_S, Event
from teem.errors import TeemError, TeemWarning

_ANSWER_S = 4
# A busy worker may be slow to import teem.
_IMPORT_S = 60
_QUIET_S = 15


class ClusterExecutor:
    """`scheduler` is an address, or a `Client`, which stays open."""

    def __init__(self, scheduler: Any, threads: int | None) -> None:
        try:
            import distributed
        except ImportError:
            raise TeemError('a cluster needs Dask; run: pip install "dask[distributed]"') from None
        self.threads = threads or 1
        self._is_own = not isinstance(scheduler, distributed.Client)
        self._client = _connected(scheduler) if self._is_own else scheduler
        self._address = self._client.scheduler.address

    def events(self, job: Job, runs: Sequence[Run]) -> Generator[Event, None, None]:
        self._check_versions()
        client = self._client
        inbox: queue.SimpleQueue[tuple[int, Any]] = queue.SimpleQueue()

        def tell(index: int, what: Any) -> None:
            inbox.put((index, what))

        client.subscribe_topic(dask_worker.topic(job), lambda event: tell(*event[1]))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            held = client.submit(dask_worker.hold, job, key=f"job-{job.key}")
        keys = [f"run-{job.key}-{index}" for index in range(len(runs))]
        # Dask would look inside a plain tuple or dict, and take any text in it for the key of a task.
        tasks = [
            functools.partial(dask_worker.run_in_pool, index=index, run=run) for index, run in enumerate(runs)
        ]
        waiting = dict(enumerate(client.map(dask_worker.call, tasks, [held] * len(runs), key=keys)))
        try:
            for index, future in waiting.items():
                future.add_done_callback(functools.partial(tell, index))
            while waiting:
                index, what = self._next(inbox)
                if isinstance(what, int):
                    yield index, what
                else:
                    yield index, self._outcome(what)
                    waiting.pop(index).release()
        finally:
            with contextlib.suppress(Exception):
                if client.status == "running":
                    client.cancel([held, *waiting.values()])
                    client.unsubscribe_topic(dask_worker.topic(job))
                    client.run(dask_worker.close_pool, job.key, on_error="ignore", callback_timeout=_ANSWER_S)

    def close(self) -> None:
        if self._is_own:
            with contextlib.suppress(OSError):
                self._client.close(timeout=_ANSWER_S)

    def _next(self, inbox: queue.SimpleQueue[tuple[int, Any]]) -> tuple[int, Any]:
        start, has_asked = time.monotonic(), False
        while self._client.status == "running":
            with contextlib.suppress(queue.Empty):
                return inbox.get(timeout=POLL_INTERVAL_S)
            if not has_asked and time.monotonic() - start > _QUIET_S:
                has_asked = True
                with contextlib.suppress(OSError):
                    if not self._client.nthreads():
                        message = f"the scheduler at {self._address} has no workers; waiting for one"
                        warnings.warn(message, TeemWarning, stacklevel=2)
        raise self._lost()

    def _outcome(self, future: Any) -> Outcome:
        from distributed import KilledWorker

        try:
            return Outcome(*future.result())
        except CancelledError:
            raise self._lost() from None
        except KilledWorker:
            return Outcome(error="each worker that tried it died; it may need more memory")
        except Exception as error:
            if self._client.status != "running":
                raise self._lost() from None
            return Outcome(error=f"the worker failed: {type(error).__name__}: {error}")

    def _lost(self) -> TeemError:
        return TeemError(f"lost the scheduler at {self._address}; when it is back, run this again to resume")

    def _check_versions(self) -> None:
        # Defined here, it travels by value to a machine that has no teem.
        def versions_there() -> str:
            try:
                from teem.batch.job import versions
            except ImportError:
                return "no teem"
            return versions()

        client = self._client
        try:
            found = {self._address: client.run_on_scheduler(versions_there)}
            found |= client.run(versions_there, on_error="ignore", callback_timeout=_IMPORT_S)
        except Exception as error:
            raise TeemError(
                f"the cluster at {self._address} can't run teem ({type(error).__name__}: {error}); "
                f"install {versions()} on the scheduler and the workers"
            ) from None
        for address, theirs in found.items():
            if theirs != versions():
                raise TeemError(f"{address} has {theirs}; install {versions()} there, as it is here")


def _connected(address: Any) -> Any:
    from distributed import Client

    if not isinstance(address, str) or not address.strip():
        raise TeemError(f"scheduler: should be an address such as tcp://10.0.0.5:8786, not {address!r}")
    try:
        # In a thread, since a notebook's own has an event loop already.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, asyncio.wait_for(_greet(address.strip()), _ANSWER_S)).result()
        return Client(address.strip(), set_as_default=False, name="teem")
    except (OSError, asyncio.CancelledError):
        raise TeemError(
            f"no Dask scheduler answers at {address} within {_ANSWER_S} s; check the address and port "
            "that `dask scheduler` printed"
        ) from None
    except Exception as error:
        raise TeemError(
            f"scheduler: can't connect to {address} ({error}); give an address such as tcp://10.0.0.5:8786"
        ) from None


async def _greet(address: str) -> None:
    """A `Client` would wait for good on a port that accepts and then says nothing, whatever its timeout."""
    from distributed.core import rpc
    from distributed.security import Security

    async with rpc(address, connection_args=Security().get_connection_args("client")) as peer:
        if (await peer.identity())["type"] != "Scheduler":
            raise ValueError("that is a worker's address")
