"""A process that does one job's runs, one at a time. It talks to its parent through two pipes."""

import contextlib
import os
import pickle
import queue
import shutil
import signal
import threading
from pathlib import Path
from typing import IO, Any

GREETING = b"teem worker\n"


def serve(folder: str) -> None:
    """The first request is the job, whose files are in `folder`, and the rest are runs."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to handle
    requests, answers = _take_pipes()
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox, folder), daemon=True).start()
    answers.write(GREETING)

    def answer(message: Any) -> None:
        pickle.dump(message, answers)
        answers.flush()

    from teem.batch.one_run import outcome_of  # which takes a second, while the parent checks the job

    job = pickle.loads(inbox.get())
    while True:
        answer(outcome_of(job, pickle.loads(inbox.get()), Path(folder), answer))


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """What users' functions print then goes to standard error."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


def _listen(requests: IO[bytes], inbox: queue.SimpleQueue[bytes], folder: str) -> None:
    """The pipe closes when the parent dies, and then no run should go on."""
    with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(requests))
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)
