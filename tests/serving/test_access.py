import socket

import httpx
import pytest

from emolens import InputError
from emolens.cli import main
from emolens.serving import server
from emolens.serving.access import Access

BODY = {"text": "yay", "inputs": "yay"}
OTHER_SITE = "https://other.test"


def status(api, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return api.post("/predict", json=BODY, headers=named).status_code


def test_the_key_comes_from_the_environment_and_guards_all_but_the_page(command):
    _, url = command(key="sesame")
    assert url.startswith("http://127.0.0.1:")
    with httpx.Client(base_url=url) as api:
        for path in ("/", "/predict", "/v1/predict", "/v1/explain", "/v1/table/columns"):
            assert api.post(path, json=BODY).status_code == 401
        for path in ("/info", "/metrics"):
            assert api.get(path).status_code == 401
        for path in ("/", "/page/main.js", "/health", "/openapi.json"):
            assert api.get(path).status_code == 200
        assert status(api, authorization="Bearer sesam") == 401
        assert status(api, authorization="Bearer sésame".encode()) == 401
        assert status(api, authorization="Bearer sesame", host="emotions.test") == 200
        assert api.get("/openapi.json").json()["security"] == [{"key": []}]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "emotions.test", "localhost.test"])
def test_a_non_loopback_address_needs_a_key_or_the_flag(host):
    with pytest.raises(InputError, match="--allow-no-key"):
        Access().check_address(host)
    Access(key="sesame").check_address(host)
    Access(allow_no_key=True).check_address(host)


def test_the_command_refuses_before_it_listens(monkeypatch, capsys):
    monkeypatch.delenv("EMOLENS_API_KEY", raising=False)
    monkeypatch.setattr(server, "_listen", lambda host, port: pytest.fail("it went on to listen"))
    with pytest.raises(SystemExit, match="2"):
        main(["serve", "--model", "fast", "--host", "0.0.0.0"])
    assert "EMOLENS_API_KEY is not set" in capsys.readouterr().err


def test_a_port_in_use_is_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit, match="2"):
        main(["serve", "--model", "fast", "--port", str(taken.getsockname()[1])])
    assert "Choose another --port" in capsys.readouterr().err


@pytest.mark.parametrize(
    "options", [{"key": ""}, {"key": "two words"}, {"origins": ("*",)}, {"origins": ("http://a/",)}]
)
def test_settings_that_cannot_work_are_refused(options):
    with pytest.raises(InputError, match="Expected"):
        Access(**options)


def test_other_sites_are_refused_by_default(api):
    assert status(api, origin=api.url) == 200
    assert status(api, origin=OTHER_SITE) == status(api, origin="null") == 403
    assert status(api, host="other.test", origin="http://other.test") == 403
    assert status(api, host="localhost:8000") == status(api, host="[::1]:8000") == 200
    # The server's own page, behind a proxy that rewrites the host.
    assert status(api, origin="https://proxy.test", sec_fetch_site="same-origin") == 200
    asking = {"origin": OTHER_SITE, "access-control-request-method": "POST"}
    assert "access-control-allow-origin" not in api.options("/predict", headers=asking).headers


def test_a_named_site_is_allowed(serve, model):
    api = serve(model, access=Access(key="sesame", origins=(OTHER_SITE,)))
    asking = {
        "origin": OTHER_SITE,
        "access-control-request-method": "POST",
        "access-control-request-headers": "authorization, content-type",
    }
    allowed = api.options("/predict", headers=asking)
    assert allowed.status_code == 200
    assert allowed.headers["access-control-allow-origin"] == OTHER_SITE
    assert status(api, origin=OTHER_SITE, authorization="Bearer sesame") == 200
    assert status(api, origin="https://third.test", authorization="Bearer sesame") == 403
