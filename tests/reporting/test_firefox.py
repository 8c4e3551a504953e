"""The site in a stock Firefox, which Playwright cannot drive. It is spoken to in WebDriver BiDi."""

import json
import subprocess

import pytest

client = pytest.importorskip("websockets.sync.client", reason="needs websockets")

LOOK = """Promise.all([...document.querySelectorAll('section:not([hidden]):has(.figure)')].map(draw)).then((views) =>
    JSON.stringify({
        marks: views.map((view) => view.container().querySelectorAll('path').length),
        models: [...document.querySelectorAll('#random-ranking:not([hidden]) tr:not([hidden]) a')].map(textOf),
        spill: document.documentElement.scrollWidth - innerWidth,
    }))"""

pytestmark = pytest.mark.slow


@pytest.fixture
def send(tmp_path):
    command = ["firefox-esr", "--headless", "--offline", "--profile", tmp_path, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as firefox:
        try:
            address = next(line.split()[-1] for line in firefox.stderr if "BiDi listening" in line)
            with client.connect(f"{address}/session", proxy=None) as connection:

                def exchange(method, **params):
                    connection.send(json.dumps({"id": 1, "method": method, "params": params}))
                    return json.loads(connection.recv(timeout=120))["result"]

                yield exchange
        finally:
            firefox.terminate()


def test_a_pasted_address_sorts_filters_and_draws_on_a_phone(send, local_site, awkward):
    send("session.new", capabilities={})
    tab = send("browsingContext.create", type="tab")["context"]
    send("browsingContext.setViewport", context=tab, viewport={"width": 390, "height": 844})
    address = (local_site / "pages/invented/scores.html").as_uri()
    choices = "protocol=random&family=guide&sort-ranking=desc.MAPE"
    send("browsingContext.navigate", context=tab, url=f"{address}#{choices}", wait="complete")
    answer = send("script.evaluate", expression=LOOK, target={"context": tab}, awaitPromise=True)
    seen = json.loads(answer["result"]["value"])
    assert seen["models"] == [awkward[2], awkward[1]] and seen["spill"] <= 0
    assert len(seen["marks"]) == 6 and min(seen["marks"]) > 0
