"""Stopping cleanly."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def interruptible() -> Iterator[None]:
    """The first request to stop raises KeyboardInterrupt. Later ones can't cut clean-up short."""
    requests = [signal.SIGINT, signal.SIGTERM]
    # Under nohup a hang-up is meant to be ignored.
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        requests.append(signal.SIGHUP)

    def interrupt(*_: object) -> None:
        for request in requests:
            signal.signal(request, signal.SIG_IGN)
        raise KeyboardInterrupt

    usual = {request: signal.signal(request, interrupt) for request in requests}
    try:
        yield
    finally:
        for request, handler in usual.items():
            signal.signal(request, handler)
