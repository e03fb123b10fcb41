"""The whole path, in headless Chromium. Screenshots are left in pytest's temporary folder."""

import os
import shutil
import socket
import zipfile
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import psutil
import pytest
from pictures import model_of, scene, write_folder
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import tenshot
from tenshot.networks.editor import Editor
from tenshot.web.server import serving

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
PATIENCE = 90_000


@pytest.fixture
def address(monkeypatch, tmp_path):
    """With settings left over from another Gradio program."""
    monkeypatch.setenv("GRADIO_ALLOWED_PATHS", str(tmp_path))
    monkeypatch.setenv("GRADIO_ROOT_PATH", "/elsewhere")
    with serving(None, "cpu", "float32") as address:
        yield address


@pytest.fixture
def page(address):
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[offline])
        page, attempts = browser.new_page(viewport={"width": 1280, "height": 900}), []
        page.on("requestfailed", lambda each: attempts.append((each.url, each.failure)))
        page.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        page.goto(address)
        yield page
        browser.close()
    assert not [url for url, why in attempts if "NAME_NOT_RESOLVED" in why]


def drop(page, name, files):
    page.locator(f"#{name} input[type=file]").first.set_input_files(files)
    expect(page.locator(f"#{name} .file-preview")).to_be_visible()


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def download(page, what, folder):
    with page.expect_download() as started:
        page.get_by_text(f"Download the {what}").click()
    started.value.save_as(path := folder / "downloads" / started.value.suggested_filename)
    return path


def shown(page):
    """Before and after, as the browser has them."""
    images = page.locator("#slider img")
    expect(images).to_have_count(2)
    return [each.get_attribute("src") for each in images.all()]


def test_learn_stop_try_and_download(page, sides, tmp_path):
    press(page, "Learn")
    expect(page.get_by_role("alert")).to_contain_text("The box for your pictures is empty")
    for name, folder in zip(("source", "target"), sides, strict=True):
        drop(page, name, sorted(folder.iterdir()))
    press(page, "Learn")
    sheet = page.locator("#look img")
    expect(sheet).not_to_have_attribute("src", sheet.get_attribute("src"))
    page.screenshot(path=tmp_path / "learning.png")
    page.reload()  # loses nothing
    press(page, "Stop and keep this")
    expect(page.locator("#status")).to_contain_text("The model is ready")
    model = tenshot.load(download(page, "model", tmp_path), precision="float32")
    assert not model.card.training.finished and model.card.training.pictures["target"] == 3

    press(page, "Try", "tab")
    pictures = write_folder(tmp_path / "try", [scene(7, 300, 411), scene(8, 90, 70)])
    (pictures / "a&amp;b.png").write_text("not a picture")
    drop(page, "pictures", sorted(pictures.iterdir()))
    before, after = shown(page)
    assert before != after
    page.get_by_label("number input for Strength").fill("0.5")
    expect(page.locator("#slider img").last).not_to_have_attribute("src", after)
    press(page, "Translate all at full size")
    expect(page.get_by_role("alert")).to_contain_text("Cannot read pictures to try/a")
    page.screenshot(path=tmp_path / "trying.png")
    with zipfile.ZipFile(download(page, "results", tmp_path)) as archive:
        assert sorted(archive.namelist()) == ["0.png", "1.png"]
        result = np.array(Image.open(archive.open("0.png")), int)
    assert np.abs(result - model.translate(scene(7, 300, 411), strength=0.5)).max() <= 1


def test_open_a_model_choose_a_label_and_adapt(page, sides, tmp_path):
    editor = Editor(32, ["<b>Smile", "Hat"], False, [8] * 4)
    for weight in editor.parameters():
        weight.data.normal_(std=0.2)
    model_of(editor.eval()).save(tmp_path / "faces.safetensors")
    (tmp_path / "cut.safetensors").write_text("no model")
    press(page, "Try", "tab")
    drop(page, "file", tmp_path / "cut.safetensors")
    expect(page.get_by_role("alert")).to_contain_text("cut.safetensors is truncated")
    assert os.sep not in page.get_by_role("alert").inner_text()
    page.locator("#file").get_by_label("Clear").click()
    drop(page, "file", tmp_path / "faces.safetensors")
    expect(page.get_by_text("<b>Smile")).to_be_visible()
    drop(page, "pictures", sides[0] / "0.png")
    _, after = shown(page)
    page.get_by_label("Labels", exact=True).click()
    page.get_by_role("option", name="no-Hat").click()
    expect(page.locator("#slider img").last).not_to_have_attribute("src", after)

    press(page, "Adapt", "tab")
    for name, folder in zip(("known", "new"), sides, strict=True):
        drop(page, name, folder)
    press(page, "Adapt")
    expect(page.locator("#adapted img")).to_be_visible()
    page.screenshot(path=tmp_path / "adapting.png")
    press(page, "Stop and keep this")
    expect(page.locator("#status")).to_contain_text("The model is ready")
    facts = tenshot.info(download(page, "model", tmp_path))
    assert (facts["architecture"]["name"], facts["labels"]) == ("adapted", ["<b>Smile", "Hat"])

    press(page, "Try", "tab")
    _, after = shown(page)
    page.get_by_label("Model", exact=True).click()
    page.get_by_role("option", name="faces.safetensors").click()
    expect(page.locator("#slider img").last).not_to_have_attribute("src", after)
    assert download(page, "model", tmp_path).name == "faces.safetensors"


def test_it_serves_only_its_own_files_and_only_to_this_computer(address, tmp_path):
    port = urlsplit(address).port

    def status(path, host="localhost"):
        connection = HTTPConnection("127.0.0.1", port)
        connection.request("GET", path, headers={"Host": host})
        return connection.getresponse().status

    (tmp_path / "private.txt").write_text("mine")
    assert status("/") == 200 and status("/", "other.example") == 400
    assert status(f"/gradio_api/file={tmp_path}/private.txt") == 403
    sockets = psutil.Process().net_connections()
    assert {each.laddr.ip for each in sockets if each.laddr.port == port} == {"127.0.0.1"}


def test_a_taken_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(tenshot.TenshotError, match=f"Port {port} is taken"):
            tenshot.ui(port=port, browser=False)
