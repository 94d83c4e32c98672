"""Downloads, against a server on loopback."""

import hashlib
import os
import socket
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from multicond.study.datasets import download
from multicond.study.datasets.download import Probe, fetch
from multicond.utils.errors import InputError
from tests.support.running import command, environment, jobs, run, write_study

ROWS = "".join(f"{i},{i % 2},{i % 2 + i % 7 / 10}\n" for i in range(198))
CONTENTS = f"row.names,y,x.1\n{ROWS}".encode()
SHA256 = hashlib.sha256(CONTENTS).hexdigest()


def why_unreachable(target, urls, mirrored):
    return Probe().why_unreachable(target, SHA256, urls, mirrored)


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds for which a download would have slept."""
    monkeypatch.setattr(download, "sleep", (pauses := []).append)
    return pauses


@pytest.fixture
def mishaps():
    """What the server does to its next requests, before it behaves."""
    return []


@pytest.fixture
def requested():
    """The path of each request that the server has had, by any method."""
    return []


@pytest.fixture
def server(monkeypatch, mishaps, requested):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    pages = {"/right": CONTENTS, "/wrong": b"a login page"}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            mishap = mishaps.pop(0) if mishaps else None
            if isinstance(mishap, int):
                self.send_error(mishap)
            elif isinstance(mishap, tuple):
                self.send_response(mishap[0])
                self.send_header("Retry-After", mishap[1])
                self.end_headers()
            elif mishap not in ("silence", "reset"):
                page = pages.get(self.path, b"")
                self.send_response(200 if self.path in pages else 403)
                self.send_header("Content-Length", str(len(page)))
                self.end_headers()
                self.wfile.write(page[:100] if mishap else page)
            if mishap in ("silence", "stall"):
                self.rfile.read()  # until the client gives up

        def log_request(self, *_):
            requested.append(self.path)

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


def test_being_refused_or_offline_is_a_reason_at_once(server, pauses, tmp_path):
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
    assert pauses == []


@pytest.mark.parametrize("mishap", [429, 500, 503, "silence", "stall", "hang-up", "reset"])
def test_a_passing_failure_is_retried(mishap, server, mishaps, pauses, monkeypatch, tmp_path):
    if mishap in ("silence", "stall"):
        monkeypatch.setattr(download, "TIMEOUTS", (5, 0.3))
    mishaps.append(mishap)
    assert fetch(tmp_path / "file", SHA256, [f"{server[0]}/right"], None) is None
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [CONTENTS]
    assert pauses[:1] == [1]


@pytest.mark.parametrize(
    ("mishap", "reason"),
    [(429, "answered 429"), (502, "answered 502"), ("hang-up", "stopped answering")],
)
def test_retries_back_off_and_end(mishap, reason, server, mishaps, pauses, tmp_path):
    mishaps += [mishap] * 5
    url = f"{server[0]}/right"
    assert fetch(tmp_path / "file", SHA256, [url], None) == f"{url} {reason}"
    assert (pauses, len(mishaps)) == ([1, 2, 4], 1)
    assert not list(tmp_path.iterdir())


def test_a_busy_server_is_not_taken_for_unreachable(server, mishaps, pauses, tmp_path):
    mishaps += [503, 503, 503]
    assert why_unreachable(tmp_path / "file", [f"{server[0]}/right"], None) is None
    assert pauses == [1, 2, 4]


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(
    ("header", "pause"),
    [
        ("17", 17),
        (formatdate(10**9 + 30, usegmt=True), 30),
        ("86400", 60),
        ("0", 1),
        (formatdate(10**9 - 30, usegmt=True), 1),
        ("soon", 1),
        ("Sun, 09 Sep 99999 01:46:40 GMT", 1),
    ],
)
def test_a_pause_is_as_long_as_the_server_asks_within_limits(
    status, header, pause, server, mishaps, pauses, monkeypatch, capsys, tmp_path
):
    monkeypatch.setattr(time, "time", lambda: 10**9)
    mishaps.append((status, header))
    assert fetch(tmp_path / "file", SHA256, [f"{server[0]}/right"], None) is None
    assert pauses == [pause]
    assert (f"Waiting {pause} s" in capsys.readouterr().err) == (pause > 1)


@pytest.mark.parametrize(("status", "is_spared"), [(429, True), (503, False)])
def test_a_host_that_keeps_limiting_us_is_not_asked_for_other_files(
    status, is_spared, server, mishaps, requested, tmp_path
):
    mishaps += [status] * 4
    probe, urls = Probe(), [f"{server[0]}/right"]
    first, second = (probe.why_unreachable(tmp_path / name, SHA256, urls, None) for name in "ab")
    assert first == f"{urls[0]} answered {status}"
    assert (second is not None, len(requested)) == (is_spared, 4 if is_spared else 5)


@pytest.mark.parametrize(("page", "mishap"), [("wrong", None), ("right", "hang-up")])
def test_a_bad_download_is_left_for_the_job_to_report(page, mishap, server, mishaps, tmp_path):
    mishaps.append(mishap)
    probe = Probe(keeps_files=lambda: True)
    assert probe.why_unreachable(tmp_path / "file", SHA256, [f"{server[0]}/{page}"], None) is None
    assert not list(tmp_path.iterdir())


def test_a_network_that_drops_packets_is_found_out_by_one_timeout(server, monkeypatch, tmp_path):
    attempts = []

    def time_out(address, *_, **__):
        attempts.append(address)
        raise TimeoutError

    monkeypatch.setattr("urllib3.util.connection.create_connection", time_out)
    url = f"{server[0]}/right"
    assert why_unreachable(tmp_path / "file", [url], None) == f"{url} was unreachable"
    assert len(attempts) == 1
    assert fetch(tmp_path / "file", SHA256, [url], None) == f"{url} was unreachable"
    assert len(attempts) == 1 + 2


@pytest.mark.parametrize("is_mirrored", [False, True])
@pytest.mark.parametrize("umask", [0o002, 0o027, 0o077], ids=oct)
def test_files_and_folders_follow_the_umask(umask, is_mirrored, server, tmp_path):
    target, mirrored = tmp_path / "folder" / "file", tmp_path / "mirrored"
    if is_mirrored:
        mirrored.touch(0o600)
        mirrored.write_bytes(CONTENTS)
    before = os.umask(umask)
    try:
        assert fetch(target, SHA256, [f"{server[0]}/right"], mirrored) is None
    finally:
        os.umask(before)
    assert target.stat().st_mode & 0o777 == 0o666 & ~umask
    assert target.parent.stat().st_mode & 0o777 == 0o777 & ~umask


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


def test_the_next_run_picks_up_reachable_data_with_one_request_each(server, requested, tmp_path):
    names = "vowel.test", "vowel.train"
    pins = {name: {"sha256": SHA256, "urls": [f"{server[0]}/{name}"]} for name in names}
    datasets = {"vowel": {"files": pins}}
    methods = {"first": {"estimator": "sklearn.naive_bayes.GaussianNB"}}
    write_study(
        tmp_path, {"datasets": datasets, "data": {"download": True}}, data="vowel", methods=methods
    )
    assert "not run" in run(command(), tmp_path, environment())
    server[1].update({f"/{name}": CONTENTS for name in names})
    assert "download vowel" in jobs(run(command("--dry-run"), tmp_path, environment()))
    assert not (tmp_path / "downloads").exists()
    requested.clear()
    output = run(command(), tmp_path, environment())
    assert "no verdict" in output
    assert "download vowel" in jobs(output)
    assert not jobs(run(command(), tmp_path, environment()))
    assert sorted(requested) == [f"/{name}" for name in names]
