"""The whole product on real workers. With PULSELINE_COMMAND set, this checks another installation."""

import re
import signal


def sign_in(server):
    server.http.get(server.url)
    form = {"login": "demo@example.com", "password": server.demo_password}
    reply = server.http.post(
        f"{server.url}/accounts/login/", form | {"csrfmiddlewaretoken": server.http.cookies["csrftoken"]}
    )
    assert "Roster" in reply.text


def test_the_demo_trains_every_model_finds_its_stories_and_is_added_once(server):
    server.start("--demo")
    sign_in(server)
    server.settle()
    roster = {row["name"]: [one["status"] for one in row["reasons"]] for row in server.api("GET", "roster/")["results"]}
    assert "3 of 8 need attention" in server.http.get(server.url).text
    assert list(roster)[:3] == ["Sim Junior", "Sim Rouleur", "Sim Commuter"]
    junior, rouleur, commuter, *others = roster.values()
    assert (junior[0], "fitter" in junior, rouleur[:2], commuter) == ("comment", True, ["high", "recovery"], ["silent"])
    assert {status for statuses in others for status in statuses} <= {"normal", "load", "best"}
    assert [start["days_left"] for start in server.api("GET", "race-board/")["results"]] == [5, 12, 12, 19]
    athletes = server.api("GET", "athletes/")["results"]
    kinds = [{model["kind"] for model in server.api("GET", f"athletes/{a['id']}/models/")["results"]} for a in athletes]
    assert all(own >= {"drift", "forecast"} for own in kinds)
    assert sum(own >= {"gas_exchange", "ao20"} for own in kinds) == 4
    plans = server.api("GET", f"athletes/{athletes[0]['id']}/pacing-plans/")["results"]
    assert [plan["name"] for plan in plans] == ["Simulated 5 × 4 min", "Simulated course"]
    page = server.http.get(f"{server.url}/athletes/{athletes[0]['id']}/").text
    addresses = re.findall(r'(?:src|data-figure|stylesheet" href)="([^"]+)"', page)
    assert [address for address in addresses if not server.http.get(server.url + address).ok] == []
    assert "Traceback" not in server.output

    password = server.demo_password
    server.signal_group(signal.SIGINT)
    server.start("--demo")
    assert (server.demo_password, len(server.api("GET", "athletes/")["results"])) == (password, 8)
