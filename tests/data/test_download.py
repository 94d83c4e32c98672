"""Downloads, against a server on loopback."""

import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from multicond.data.download import fetch, why_unreachable
from multicond.errors import InputError
from tests.running import command, environment, jobs, run, write_study

ROWS = "".join(f"{i},{i % 2},{i % 2 + i % 7 / 10}\n" for i in range(198))
CONTENTS = f"row.names,y,x.1\n{ROWS}".encode()
SHA256 = hashlib.sha256(CONTENTS).hexdigest()


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    pages = {"/right": CONTENTS, "/wrong": b"a login page"}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in pages else 403)
            self.end_headers()
            self.wfile.write(pages.get(self.path, b""))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}", pages
        running.shutdown()


def test_the_next_address_is_tried(server, tmp_path):
    urls = [f"{server[0]}/{page}" for page in ("forbidden", "wrong", "right")]
    assert fetch(tmp_path / "a" / "file", SHA256, urls, None) is None
    assert [path.read_bytes() for path in (tmp_path / "a").iterdir()] == [CONTENTS]


def test_being_refused_or_offline_is_a_reason_not_an_error(server, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        urls = [f"{server[0]}/forbidden", f"http://127.0.0.1:{deaf.getsockname()[1]}/"]
        assert (
            fetch(tmp_path / "file", SHA256, urls, None)
            == f"{urls[0]} answered 403; {urls[1]} was unreachable"
        )
        assert why_unreachable(tmp_path / "file", urls, None) == fetch(
            tmp_path / "file", SHA256, urls, None
        )
        assert why_unreachable(tmp_path / "file", [*urls, f"{server[0]}/right"], None) is None
    assert not list(tmp_path.iterdir())


def test_a_wrong_checksum_is_always_an_error(server, tmp_path):
    with pytest.raises(InputError, match=f"wrong checksum.*Put a copy.* at {tmp_path}/file"):
        fetch(tmp_path / "file", SHA256, [f"{server[0]}/wrong", f"{server[0]}/forbidden"], None)
    (tmp_path / "mirrored").write_bytes(b"damaged")
    with pytest.raises(InputError, match="mirrored has the wrong checksum"):
        fetch(tmp_path / "file", SHA256, [f"{server[0]}/right"], tmp_path / "mirrored")
    assert not (tmp_path / "file").exists()


def test_the_mirror_comes_first(server, tmp_path):
    (tmp_path / "mirrored").write_bytes(CONTENTS)
    assert fetch(tmp_path / "file", SHA256, [f"{server[0]}/wrong"], tmp_path / "mirrored") is None
    assert (tmp_path / "file").read_bytes() == CONTENTS


def test_the_next_run_picks_up_data_that_have_become_reachable(server, tmp_path):
    pin = {"sha256": SHA256, "urls": [f"{server[0]}/later"]}
    datasets = {"vowel": {"files": {"vowel.train": pin, "vowel.test": dict(pin)}}}
    methods = {"first": {"estimator": "sklearn.naive_bayes.GaussianNB"}}
    write_study(
        tmp_path, {"datasets": datasets, "data": {"download": True}}, data="vowel", methods=methods
    )
    assert "not run" in run(command(), tmp_path, environment())
    server[1]["/later"] = CONTENTS
    output = run(command(), tmp_path, environment())
    assert " reproduced" in output
    assert "download vowel" in jobs(output)
    assert not jobs(run(command(), tmp_path, environment()))
