"""Installing a small stand-in for the model from a server on this computer."""

import errno
import hashlib
import json
import os
import platform
import shutil
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import numpy as np
import pytest
import truststore
from huggingface_hub import close_session, file_download
from safetensors.numpy import load_file, save

from urqe_gallery.bundled import SAMPLES
from urqe_gallery.errors import CancelledError, SemanticModelError
from urqe_gallery.models import siglip
from urqe_gallery.models.installer import PinnedFile, PinnedModel
from urqe_gallery.models.siglip import release, starter_words
from urqe_gallery.models.siglip.weights import Weights
from urqe_gallery.progress import silent

TABLE = np.random.default_rng(0).normal(size=(5000, 160)).astype(np.float32)
EMBEDDINGS = np.random.default_rng(1).normal(size=(100, 768)).astype(np.float32)
FILES = {"tokenizer.model": b"pieces", "model.safetensors": save({"table": TABLE})}
PINNED = tuple(
    PinnedFile(name, len(content), hashlib.sha256(content).hexdigest())
    for name, content in FILES.items()
)
TOY = PinnedModel("someone/toy", release.REVISION, PINNED, "toy-1.5")
CHUNK = 1024**2


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        folder, name = self.path.rsplit("/", 1)
        if name not in hub.files or not folder.endswith(release.REVISION):
            self.send_error(404)
            return
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.resumes else 0
        hub.requests.append((name, start))
        hub.headers.append(str(self.headers))
        size, body = len(hub.files[name]), hub.files[name][start:]
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{size - 1}/{size}")
        self.send_header("X-HF-Warning", "unauthenticated; Please set a token.")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(hub.files[name][start : hub.cut_at][: hub.most])

    def log_message(self, *arguments):
        pass


class StandInEncoder:
    def __init__(self, folder):
        pass

    def encode(self, phrases):
        return EMBEDDINGS[[len(phrase) for phrase in phrases]]


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    small = siglip.MODEL._replace(files=PINNED, prepared_bytes=TABLE.nbytes)
    monkeypatch.setattr(siglip, "install", small.install)
    monkeypatch.setattr(file_download, "time", SimpleNamespace(sleep=lambda seconds: None))
    monkeypatch.setattr(starter_words, "TextEncoder", StandInEncoder)
    monkeypatch.setattr(siglip.encoders, "PictureEncoder", StandInEncoder)
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.files = dict(FILES)
    server.requests = []
    server.resumes = True
    server.headers = []
    server.cut_at = None  # No byte past this offset is sent.
    server.most = None  # Every connection breaks after this many bytes.
    server.handle_error = lambda *arguments: None
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("URQE_GALLERY_MODELS", str(tmp_path / "models"))
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    yield server
    close_session()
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
    assert list(siglip.model_folder().iterdir()) == [release.installed_folder()]
    stored = load_file(release.installed_folder() / release.WEIGHTS_NAME)
    assert np.array_equal(stored["table"], TABLE.astype(np.float16))
    assert len({path.stat().st_mode for path in release.installed_folder().glob("[tw]*")}) == 1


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
    hub.requests.clear()
    siglip.install()
    assert_whole()
    assert hub.requests == [("model.safetensors", CHUNK if resumes else 0)]


def test_a_connection_that_keeps_dropping_is_retried(hub):
    hub.most = 1_500_000
    siglip.install()
    assert_whole()
    assert [start for _, start in hub.requests[1:]] == [0, CHUNK, 2 * CHUNK]


def test_a_cancelled_download_is_resumed_and_reports_from_there(hub):
    def cancel(stage, done, total):
        if done >= CHUNK:
            raise CancelledError

    with pytest.raises(CancelledError):
        siglip.install(progress=cancel)
    reports = []
    siglip.install(progress=lambda *report: reports.append(report))
    assert_whole()
    assert hub.requests[2:] == [("model.safetensors", CHUNK)]
    size = PINNED[1].size
    downloaded = [report[1] for report in reports if report[::2] == ("Downloading the model", size)]
    assert sorted(set(downloaded)) == [CHUNK, 2 * CHUNK, 3 * CHUNK]


def test_a_download_is_silent_and_anonymous_and_leaves_the_home_alone(hub, tmp_path):
    program = f"""
import sys
from urqe_gallery.models.installer import PinnedFile, PinnedModel

def only_the_hub(event, arguments):
    if event == "socket.getaddrinfo" and arguments[:2] != {hub.server_address}:
        print(arguments)
        raise RuntimeError(event)

sys.addaudithook(only_the_hub)
{TOY!r}.install()
"""
    home = tmp_path / "home"
    home.mkdir()
    kept = {name: os.environ[name] for name in ("HF_ENDPOINT", "URQE_GALLERY_MODELS", "no_proxy")}
    if sys.platform == "win32":  # Python does not start without the system's own variables.
        kept |= {name: value for name, value in os.environ.items() if name[:3] != "HF_"}
    environment = {**kept, "HOME": str(home), "USERPROFILE": str(home), "HF_TOKEN": "hf_secret"}
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, env=environment, capture_output=True, cwd=SAMPLES.parent)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert TOY.is_installed()
    assert hub.requests == [(name, 0) for name in FILES]
    assert "hf_secret" not in "".join(hub.headers)
    assert not list(home.iterdir())


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
@pytest.mark.skipif(sys.platform == "win32", reason="stands in for a Mac")
def test_on_macos_the_system_and_not_python_says_whom_to_trust(hub, tmp_path, monkeypatch):
    """python.org's build for macOS has no certificates of its own."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=hub -addext"
    outputs = ["subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *outputs], check=True, capture_output=True)
    server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.load_cert_chain(certificate, key)
    hub.socket = server.wrap_socket(hub.socket, server_side=True)
    keychain = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(truststore, "SSLContext", lambda protocol: keychain)
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    monkeypatch.setenv("HF_ENDPOINT", f"https://127.0.0.1:{hub.server_port}")
    assert_refused("CERTIFICATE_VERIFY_FAILED")
    keychain.load_verify_locations(certificate)
    siglip.install()
    assert_whole()


def test_a_second_model_is_installed_and_removed_beside_the_first():
    siglip.install()
    assert not TOY.is_installed()
    TOY.install()
    assert TOY.is_installed()
    folder = siglip.model_folder() / "toy-1.5"
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == FILES
    TOY.remove()
    assert_whole()


def test_a_model_installed_by_release_1_0_is_used_as_it_is(hub):
    folder = siglip.model_folder() / "siglip2-75de2d55"
    folder.mkdir(parents=True)
    (folder / "tokenizer.model").touch()
    # Release 1.0 did not pad the header, so its tensors may start at an odd offset.
    table = TABLE.astype(np.float16)
    entry = {"dtype": "F16", "shape": table.shape, "data_offsets": [0, table.nbytes]}
    header = json.dumps({"table": entry}).encode()
    header += b" " * (1 - len(header) % 2)
    path = folder / "weights-float16.safetensors"
    path.write_bytes(len(header).to_bytes(8, "little") + header + table.tobytes())
    siglip.install()
    assert not hub.requests
    weights = Weights(release.installed_folder() / release.WEIGHTS_NAME)
    assert np.array_equal(weights["table"], table)
    assert np.array_equal(weights.rows("table", [7, 0]), table[[7, 0]])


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


@pytest.mark.parametrize("endpoint", ["no-scheme", "http://127.0.0.1:port"])
def test_an_endpoint_that_is_no_address_is_named(monkeypatch, endpoint):
    monkeypatch.setenv("HF_ENDPOINT", endpoint)
    assert_refused(f"from {endpoint}")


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

    monkeypatch.setattr(starter_words, "store_embeddings", fill)
    assert_refused("No space left")
    assert not list(siglip.model_folder().glob("*/staged-*"))


def test_weights_that_cannot_be_written_are_not_called_damaged(source):
    with pytest.raises(OSError, match="I/O error"):
        Weights(source / "model.safetensors").save_float16(source / "no" / "folder", silent)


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
    (release.installed_folder() / release.TOKENIZER.name).unlink()
    assert not siglip.is_installed()
    siglip.install()
    assert_whole()


def test_damaged_vocabulary_vectors_are_made_again():
    siglip.install()
    words, vectors = siglip.vocabulary()
    next(release.installed_folder().glob("vocabulary-*")).write_bytes(b"")
    assert len(vectors) == len(words)
    assert np.array_equal(siglip.vocabulary()[1], vectors)


@pytest.mark.parametrize("length", [0, 20, 100_000])
def test_cut_weights_say_how_to_mend_them(source, length):
    path = source / "model.safetensors"
    assert np.array_equal(Weights(path).rows("table", [999, 3]), TABLE[[999, 3]])
    path.write_bytes(FILES[path.name][:length])
    with pytest.raises(SemanticModelError, match="model remove"):
        Weights(path).rows("table", [999])
