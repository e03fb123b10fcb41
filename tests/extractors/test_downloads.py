"""Downloads, from a hub on this machine into a cache of the test's own."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import save

from tenshot import TenshotError
from tenshot.extractors import downloads
from tenshot.extractors.dino import DinoTokens
from tenshot.extractors.mobilenet import Backbone
from tenshot.extractors.resnet18 import Resnet18Features

WEIGHTS = downloads.Weights("timm/tiny", 1)
CONTENT = save({"weight": torch.ones(999)})
EXTRACTORS = [each for each in vars(downloads).values() if isinstance(each, downloads.Weights)]
LOADERS = {
    downloads.DINOV2: DinoTokens,
    downloads.MOBILENET: Backbone.pretrained,
    downloads.RESNET18: Resnet18Features.pretrained,
}


class Hub(BaseHTTPRequestHandler):
    """It is also a proxy that refuses everyone."""

    def do_HEAD(self):
        self.server.requests.append((self.path, self.headers))
        self.send_response(200)
        self.send_header("ETag", f'"{hashlib.sha256(CONTENT).hexdigest()}"')
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.content)

    def do_CONNECT(self):
        self.send_error(407)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.content, server.host = (
            [],
            CONTENT,
            f"127.0.0.1:{server.server_port}",
        )
        for name in list(os.environ):
            if name.lower().endswith("_proxy") or name == "TENSHOT_EXTRACTORS":
                monkeypatch.delenv(name)
        point_at(monkeypatch, f"http://{server.host}")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "AGENT_HARNESSES_PATH", str(tmp_path / "agents"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        # As when the caller has imported the hub first.
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
        huggingface_hub.close_session()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
        huggingface_hub.close_session()


def point_at(monkeypatch, address):
    monkeypatch.setattr(constants, "ENDPOINT", address)
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)


def test_a_download_says_nothing_of_pytorch_or_the_callers_tools(hub, monkeypatch):
    monkeypatch.setenv("AI_AGENT", "some-tool")
    assert WEIGHTS.fetch().read_bytes() == CONTENT
    assert {path for path, _ in hub.requests} == {"/timm/tiny/resolve/main/model.safetensors"}
    for _, headers in hub.requests:
        parts = {part.partition("/")[0] for part in headers["User-Agent"].split("; ")}
        assert parts == {"unknown", "hf_hub", "python"}


@pytest.mark.parametrize(
    "damaged", [b"", CONTENT[:-9], CONTENT[:-900] + bytes(900)], ids=["empty", "cut", "zeros"]
)
def test_a_damaged_file_is_downloaded_again(hub, caplog, damaged):
    WEIGHTS.fetch().resolve().write_bytes(damaged)
    with WEIGHTS.opened() as tensors:
        assert torch.equal(tensors["weight"], torch.ones(999))
    assert "again" in caplog.text
    hub.requests.clear()
    assert WEIGHTS.fetch().read_bytes() == CONTENT and not hub.requests


def test_a_file_that_arrives_damaged_is_refused_until_it_comes_whole(hub):
    hub.content = CONTENT[:-900] + bytes(900)
    with pytest.raises(TenshotError, match="arrived damaged"):
        WEIGHTS.fetch()
    hub.content = CONTENT
    assert WEIGHTS.fetch().read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("proxy", "cause"),
    [
        ("http://alice:s3cret@{}", "407 Proxy Authentication Required"),
        ("gopher://alice:s3cret@{}", "Unknown scheme for proxy"),
        ("http://alice:s3cret/word@{}", "Invalid port"),
    ],
)
def test_a_proxys_error_keeps_its_cause_but_no_password(hub, monkeypatch, proxy, cause):
    point_at(monkeypatch, f"https://{hub.host}")
    monkeypatch.setenv("https_proxy", proxy.format(hub.host))
    with pytest.raises(TenshotError, match=cause) as error:
        WEIGHTS.fetch()
    assert not any(word in str(error.value) for word in ("alice", "s3cret", "\n"))


@pytest.mark.parametrize("weights", EXTRACTORS, ids=lambda each: each.name)
def test_a_wrong_file_in_the_users_folder_gets_one_line(weights, monkeypatch, tmp_path):
    monkeypatch.setenv("TENSHOT_EXTRACTORS", str(tmp_path))
    path = tmp_path / f"{weights.name.removeprefix('timm/')}.safetensors"
    for content in (CONTENT, b"", bytes(range(256)), b"<!DOCTYPE html><html>Sign in</html>"):
        path.write_bytes(content)
        with pytest.raises(TenshotError, match=f"^{path} .*; save https://.* under that name.$"):
            LOADERS.get(weights, weights.network)()


def test_a_huge_timeout_means_waiting_and_not_a_crash(hub, tmp_path):
    script = "from tenshot.extractors.downloads import Weights; Weights('timm/tiny', 1).fetch()"
    settings = {
        "HF_HUB_ETAG_TIMEOUT": str(10**9),
        "HF_ENDPOINT": f"http://{hub.host}",
        "HF_HUB_CACHE": str(tmp_path / "own"),
    }
    subprocess.run([sys.executable, "-c", script], env=os.environ | settings, check=True)
    assert hub.requests
