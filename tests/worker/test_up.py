import os
import signal
import socket

from tests.support import files
from tests.support.server import wait_for


def is_free(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def test_work_survives_kills_and_ctrl_c_stops_cleanly(server):
    server.start()
    server.create_team()
    athlete = server.api("POST", "athletes/", json={"name": "Test Rider"})["id"]
    upload = server.api("POST", f"athletes/{athlete}/uploads/", files={"file": files.history(range(130), minutes=25)})
    wait_for(lambda: server.api("GET", f"uploads/{upload['id']}/")["files_done"])
    server.signal_group(signal.SIGKILL)
    server.start()
    os.kill(server.process.pid, signal.SIGKILL)
    wait_for(lambda: is_free(server.port))
    server.start()
    server.settle()
    assert len(server.api("GET", f"uploads/{upload['id']}/")["ride_ids"]) == 130
    assert {model["kind"] for model in server.api("GET", f"athletes/{athlete}/models/")["results"]} == {
        "drift",
        "forecast",
    }

    assert [path for path in (server.folder / "data").rglob("*") if path.stat().st_mode & 0o077] == []
    assert server.signal_group(signal.SIGINT) == 0
    assert server.output.endswith("Stop with Ctrl-C.\nStopped.\n"), server.output
    wait_for(lambda: is_free(server.port))


def test_a_taken_port_says_what_to_do(server):
    with socket.create_server(("127.0.0.1", server.port)):
        refused = server.run("up", "--port", str(server.port))
    assert refused.returncode == 1
    assert f"--port {server.port + 1}" in refused.stderr
