"""Set-up that every working process needs."""

import atexit
import gc
import multiprocessing
import os
import resource
import signal
from contextlib import suppress
from threading import Thread


def prepare_for_batches() -> None:
    """Call before numpy is imported. Work scales by process, and the idle threads of its libraries only spin."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # A batch allocates many short-lived lists, and each full collection walks all the word lists.
    gc.set_threshold(1_000_000, 10, 100)
    atexit.register(gc.freeze)


def allow_many_open_files() -> None:
    """Each partition has its tables and its connections, and a soft limit of 256 or 1,024 is common."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in (10_240, 65_536):  # macOS can refuse more than the first, whatever the hard limit
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))


def serve_parent() -> None:
    """In a child process: leave Ctrl-C to the parent, and stop if the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()

    def stop_with_parent() -> None:
        assert parent is not None
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)

    Thread(target=stop_with_parent, daemon=True).start()
