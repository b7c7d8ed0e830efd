"""What every Memhold process sets up first: logging, signals and threads."""

import os
import signal
import sys
from types import FrameType

from memhold import logs


def prepare() -> None:
    logs.configure()
    _unwind_on_signals()
    # NumPy reads this when it is imported. Its extra threads would spin between searches, on the database's cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The event loop waits this long for a busy thread, several times in each request.
    sys.setswitchinterval(0.0005)


def _unwind_on_signals() -> None:
    """Make the first request to stop a KeyboardInterrupt, and let no later one cut the clean-up short."""
    stopping = False

    def interrupt(_number: int, _frame: FrameType | None) -> None:
        nonlocal stopping
        if not stopping:
            stopping = True
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    signal.signal(signal.SIGTERM, interrupt)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup ignores it.
        # Passed on as SIGTERM, which uvicorn takes over while it serves.
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
