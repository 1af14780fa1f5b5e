"""Installing a small stand-in for the model from a server on this computer."""

import errno
import hashlib
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import numpy as np
import pytest
from safetensors.numpy import load_file, save

from urqe_gallery.errors import CancelledError, SemanticModelError
from urqe_gallery.models import installer, location, siglip
from urqe_gallery.models.siglip import release, starter_words
from urqe_gallery.models.siglip.weights import Weights

TABLE = np.random.default_rng(0).normal(size=(1000, 768)).astype(np.float32)
FILES = {"tokenizer.model": b"pieces", "model.safetensors": save({"table": TABLE})}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        folder, name = self.path.rsplit("/", 1)
        if name not in hub.files or not folder.endswith(release.REVISION):
            self.send_error(404)
            return
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.resumes else 0
        hub.requests.append((name, start))
        body = hub.files[name][start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: hub.cut_at])

    def log_message(self, *arguments):
        pass


class StandInEncoder:
    def __init__(self, folder):
        pass

    def encode(self, phrases):
        return TABLE[[len(phrase) for phrase in phrases]]


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    for constant, name in (("TOKENIZER", "tokenizer.model"), ("WEIGHTS", "model.safetensors")):
        digest = hashlib.sha256(FILES[name]).hexdigest()
        monkeypatch.setattr(release, constant, release.PinnedFile(name, len(FILES[name]), digest))
    monkeypatch.setattr(release, "DOWNLOAD_BYTES", sum(map(len, FILES.values())))
    monkeypatch.setattr(release, "INSTALLED_BYTES", TABLE.nbytes)
    monkeypatch.setattr(starter_words, "TextEncoder", StandInEncoder)
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.files = dict(FILES)
    server.requests = []
    server.resumes = True
    server.cut_at = None
    server.handle_error = lambda *arguments: None
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("URQE_GALLERY_MODELS", str(tmp_path / "models"))
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    yield server
    server.shutdown()
    server.server_close()
    thread.join()


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "source"
    folder.mkdir()
    for name, content in FILES.items():
        (folder / name).write_bytes(content)
    return folder


def assert_whole():
    assert siglip.is_installed()
    assert list(siglip.model_folder().iterdir()) == [location.release_folder()]
    stored = load_file(location.release_folder() / location.WEIGHTS_NAME)
    assert np.array_equal(stored["table"], TABLE.astype(np.float16))


def assert_refused(message, source=None):
    with pytest.raises(SemanticModelError, match=message) as caught:
        siglip.install(source)
    assert "\n" not in str(caught.value)
    assert not siglip.is_installed()


def test_installing_twice_downloads_once(hub):
    siglip.install()
    siglip.install()
    assert_whole()
    assert len(hub.requests) == len(FILES)


def test_removing_leaves_other_files():
    siglip.remove()
    siglip.install()
    other = siglip.model_folder() / "notes.txt"
    other.touch()
    siglip.remove()
    assert list(siglip.model_folder().iterdir()) == [other]
    with pytest.raises(SemanticModelError, match="model install"):
        siglip.PictureEncoder(1)


@pytest.mark.parametrize("resumes", [True, False])
def test_a_dropped_connection_is_resumed(hub, resumes):
    hub.cut_at = 1_500_000
    assert_refused("try again to resume")
    hub.cut_at = None
    hub.resumes = resumes
    siglip.install()
    assert_whole()
    assert hub.requests[2:] == [("model.safetensors", 1_500_000 if resumes else 0)]


@pytest.mark.parametrize("where", ["Downloading the model", "Checking", "Preparing", "Learning"])
def test_a_cancelled_install_is_not_installed_and_can_be_retried(where):
    def cancel(stage, done, total):
        if stage.startswith(where) and done:
            raise CancelledError

    with pytest.raises(CancelledError):
        siglip.install(progress=cancel)
    assert not siglip.is_installed()
    siglip.install()
    assert_whole()


def test_a_wrong_download_is_thrown_away(hub):
    hub.files["tokenizer.model"] = b"peaces"
    assert_refused("checksum")
    hub.files = FILES
    siglip.install()
    assert_whole()


def test_a_missing_file_names_the_answer(hub):
    hub.files = {}
    assert_refused("404")


def test_offline(hub):
    hub.shutdown()
    hub.server_close()
    assert_refused("Check the connection")


def test_too_little_room_is_noticed_before_downloading(hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    assert_refused("Make room")
    assert not hub.requests


def test_a_disk_that_fills_midway(monkeypatch):
    def fill(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(installer, "store_vectors", fill)
    assert_refused("No space left")
    assert not list(siglip.model_folder().glob("*/staged-*"))


def test_installing_from_a_folder_needs_no_network_and_leaves_it_alone(hub, source):
    siglip.install(source)
    assert_whole()
    assert not hub.requests
    assert {path.name: path.read_bytes() for path in source.iterdir()} == FILES


def test_a_folder_with_a_wrong_or_missing_file(source):
    (source / "tokenizer.model").write_bytes(b"peaces")
    assert_refused("checksum", source)
    (source / "model.safetensors").unlink()
    assert_refused("no model.safetensors", source)


def test_a_model_that_lost_a_file_can_be_installed_again():
    siglip.install()
    (location.release_folder() / location.TOKENIZER_NAME).unlink()
    assert not siglip.is_installed()
    siglip.install()
    assert_whole()


def test_damaged_vocabulary_vectors_are_made_again():
    siglip.install()
    words, vectors = siglip.vocabulary()
    next(location.release_folder().glob("vocabulary-*")).write_bytes(b"")
    assert len(vectors) == len(words)
    assert np.array_equal(siglip.vocabulary()[1], vectors)


@pytest.mark.parametrize("length", [0, 20, 100_000])
def test_cut_weights_say_how_to_mend_them(source, length):
    path = source / "model.safetensors"
    assert np.array_equal(Weights(path).rows("table", [999, 3]), TABLE[[999, 3]])
    path.write_bytes(FILES[path.name][:length])
    with pytest.raises(SemanticModelError, match="model remove"):
        Weights(path).rows("table", [999])
