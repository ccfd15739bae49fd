import subprocess
import sys

SCRIPT = """
import os, pathlib, signal, sys, time
from worker.supervisor import supervise

def fragile():
    marker = pathlib.Path(sys.argv[1])
    if not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    os.kill(os.getppid(), signal.SIGTERM)

def stubborn():
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    time.sleep(600)

supervise({"fragile child": fragile, "stubborn child": stubborn})
"""


def test_a_child_that_dies_is_restarted_and_one_that_will_not_stop_is_killed(tmp_path):
    ran = subprocess.run(
        [sys.executable, "-c", SCRIPT, tmp_path / "marker"], capture_output=True, text=True, timeout=60
    )
    assert (ran.returncode, ran.stderr) == (0, "The fragile child stopped with code -9, and is being restarted.\n")
