"""Working on several files at once, so that reading and writing overlap with computing."""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import islice

import torch

_MOST = 8  # threads; more would only wait for Python's lock, and hold more pictures
_REPORT_SECONDS = 0.25


class WorkerPool:
    """Small pictures each get one core, on which they run far more efficiently than on several.

    Large ones take turns at all of them. That depends on the picture alone, and so does its result.
    """

    def __init__(self) -> None:
        self.cores = torch.get_num_threads()
        # Once glibc has freed so large a block, it keeps smaller ones for reuse. Until then, it
        # gives each picture's memory back and faults it in again, which takes a tenth of the time.
        torch.empty(31 * 2**20, dtype=torch.uint8)
        self._heavy = threading.Lock()
        self._stopped = False
        self._shares: dict[object, float] = {}

    @contextmanager
    def turn(self, heavy: bool) -> Iterator[None]:
        with self._heavy if heavy else nullcontext():
            if torch.get_num_threads() != (wanted := self.cores if heavy else 1):
                torch.set_num_threads(wanted)  # for this thread, and those that start later
            yield

    def under_way(self) -> float:
        """How many jobs' worth the running ones have done."""
        return sum(list(self._shares.values()))

    def run[Job](
        self, work: Callable[[Job, Callable[[float], None]], None], jobs: Iterable[Job]
    ) -> Generator[tuple[Job, Future[None]] | None]:
        """Each job when it has ended, and None now and then. `work` reports its share done."""
        waiting, running = iter(jobs), dict[Future[None], Job]()
        threads = min(_MOST, max(2, self.cores))
        pool = ThreadPoolExecutor(threads)
        try:
            while True:
                for job in islice(waiting, 2 * threads - len(running)):
                    running[pool.submit(work, job, partial(self._tick, job))] = job
                if not running:
                    return
                ended = wait(running, _REPORT_SECONDS, FIRST_COMPLETED).done
                for future in ended:
                    self._shares.pop(running[future], None)
                    yield running.pop(future), future
                if not ended:
                    yield None
        finally:
            self._stopped = True
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(self.cores)

    def _tick(self, job: object, share: float) -> None:
        if self._stopped:
            raise CancelledError
        self._shares[job] = share
