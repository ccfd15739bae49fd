"""Runs functions as child processes: restarts any that dies, and leaves none behind, even after a SIGKILL."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Mapping
from multiprocessing.process import BaseProcess
from types import FrameType

GRACE_S = 4
RESTART_AFTER_S = 1
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

logger = logging.getLogger(__name__)


def supervise(children: Mapping[str, Callable[[], None]]) -> None:
    stopping = False

    def stop(number: int, frame: FrameType | None) -> None:
        nonlocal stopping
        stopping = True

    for number in STOP_SIGNALS:
        signal.signal(number, stop)
    _tie_descendants_to_this_process()
    running = {name: _start(name, child) for name, child in children.items()}
    checked_at = time.monotonic()
    while not stopping:
        if time.monotonic() - checked_at > RESTART_AFTER_S:
            checked_at = time.monotonic()
            for name, process in running.items():
                if not process.is_alive() and not stopping:
                    logger.error("The %s stopped with code %s, and is being restarted.", name, process.exitcode)
                    running[name] = _start(name, children[name])
        time.sleep(0.1)

    for process in running.values():
        process.terminate()
    deadline = time.monotonic() + GRACE_S
    for process in running.values():
        process.join(max(deadline - time.monotonic(), 0))
        # A job cut short here is taken up again at the next start.
        process.kill()


def _start(name: str, child: Callable[[], None]) -> BaseProcess:
    def run() -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        # Ctrl-C reaches the whole process group, and would race with the orderly stop that the supervisor asks for.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        child()

    process = multiprocessing.get_context("fork").Process(target=run, name=name)
    process.start()
    return process


def _tie_descendants_to_this_process() -> None:
    """Every descendant waits on a pipe that only this process can write to, and exits when the pipe closes."""
    watched, held = os.pipe()
    inherited = [held]

    def exit_with_supervisor() -> None:
        os.read(watched, 1)
        os._exit(1)

    def watch() -> None:
        while inherited:
            os.close(inherited.pop())
        threading.Thread(target=exit_with_supervisor, daemon=True).start()

    os.register_at_fork(after_in_child=watch)
