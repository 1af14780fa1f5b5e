"""The real model, against vectors that `transformers` made."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from urqe_gallery.bundled import SAMPLES
from urqe_gallery.models import siglip
from urqe_gallery.models.siglip.starter_words import read_words

AGREEMENT = 0.999
# What rounding to int8 may leave. Whether that is enough is for the relevance benchmarks to say.
IN_INT8 = 0.997


@pytest.fixture(scope="module")
def reference():
    with np.load(Path(__file__).with_name("reference_vectors.npz")) as stored:
        return dict(stored)


def sample(name):
    with Image.open(SAMPLES / name) as image:
        return image.convert("RGB")


@pytest.mark.parametrize(("allow_int8", "least"), [(True, IN_INT8), (False, AGREEMENT)])
def test_pictures_agree_with_transformers(semantic_model, reference, allow_int8, least):
    encoder = siglip.PictureEncoder(1, allow_int8=allow_int8)
    for name, expected in zip(reference["pictures"], reference["picture_vectors"], strict=True):
        assert encoder.encode(sample(name)) @ expected >= least


@pytest.mark.parametrize("instructions", ["AVX2", "AVX2_VNNI"])
def test_older_processors_give_the_same_vectors(semantic_model, reference, instructions):
    """Without VNNI, sums of full int8 products would overflow."""
    program = (
        "import sys; from PIL import Image; from urqe_gallery.models import siglip;"
        "encoder = siglip.PictureEncoder(1);"
        "[print(*encoder.encode(Image.open(each))) for each in sys.argv[1:]]"
    )
    command = [sys.executable, "-c", program, *(SAMPLES / each for each in reference["pictures"])]
    environment = {**os.environ, "ONEDNN_MAX_CPU_ISA": instructions}
    printed = subprocess.check_output(command, env=environment, cwd=SAMPLES.parent)
    vectors = np.loadtxt(printed.splitlines())
    assert (vectors * reference["picture_vectors"]).sum(axis=1).min() >= IN_INT8


def test_pictures_sensitive_to_rounding_agree_with_float32(semantic_model):
    from urqe_gallery.models.siglip.products import int8_here

    if not int8_here():
        pytest.skip("this processor computes in float32 only")
    fast, exact = (siglip.PictureEncoder(1, allow_int8=allow) for allow in (True, False))
    images = [sample(name) for name in ("renewable/windmill14.jpg", "planets/mercury.jpg")]
    for image in [*images, Image.new("RGB", (9, 9))]:
        ours, expected = fast.encode(image), exact.encode(image)
        assert ours @ expected >= IN_INT8
        assert not np.array_equal(ours, expected), "the mixed graph did not compile"


def test_a_mixed_graph_that_does_not_compile_gives_way_to_float32(
    semantic_model, reference, monkeypatch
):
    from urqe_gallery.models.siglip import products

    def refuse(tokens):
        raise RuntimeError

    monkeypatch.setattr(products, "int8_here", lambda: refuse)
    embedding = siglip.PictureEncoder(1).encode(sample(reference["pictures"][0]))
    assert embedding @ reference["picture_vectors"][0] >= AGREEMENT


def test_the_compiled_graph_is_kept_and_never_trusted_once_damaged(semantic_model, tmp_path):
    from urqe_gallery.models.siglip import products, release

    if not products.int8_here():
        pytest.skip("this processor computes in float32 only")
    weights, kept = tmp_path / release.WEIGHTS_NAME, tmp_path / "picture-graph.compiled"
    weights.symlink_to(release.installed_folder() / release.WEIGHTS_NAME)

    def embedding():
        return siglip.PictureEncoder(1, folder=tmp_path).encode(sample("farm_animals/dog.jpg"))

    first = embedding()
    with kept.open("r+b") as stream:
        stream.seek(50_000_000)
        stream.write(bytes(100_000))
    assert np.array_equal(embedding(), first)
    weights.unlink()
    assert np.array_equal(embedding(), first)


def test_int8_products_bear_outlying_channels_and_tokens():
    from urqe_gallery.models import runtime
    from urqe_gallery.models.siglip import products

    if not (in_int8 := products.int8_here()):
        pytest.skip("this processor computes in float32 only")
    random = np.random.default_rng(0)
    tokens = random.standard_normal((1, 8, 768), np.float32)
    matrix = random.standard_normal((64, 768), np.float32)
    tokens[:, :, 5] *= 30
    tokens[:, 3] *= 1000
    matrix[:, 5] /= 30

    def build():
        source = runtime.ops.parameter(tokens.shape, np.float32)
        return source, in_int8(source)(matrix)

    result = runtime.compile_graph(build, 1, "dynamic").infer([tokens])[0]
    expected = tokens @ matrix.T
    errors = np.linalg.norm(result - expected, axis=2) / np.linalg.norm(expected, axis=2)
    assert errors.max() < 0.04


def test_any_picture_gives_the_same_unit_vectors_every_time(semantic_model):
    encoder = siglip.PictureEncoder(2)
    images = [sample("farm_animals/dog.jpg"), Image.new("RGB", (1, 1)), Image.new("L", (900, 2))]
    first = [encoder.encode(image) for image in images]
    for image, vector in zip(images, first, strict=True):
        assert vector.shape == (siglip.EMBEDDING_SIZE,)
        assert vector.dtype == np.float32
        assert np.linalg.norm(vector) == pytest.approx(1, abs=1e-5)
        assert np.array_equal(vector, encoder.encode(image))


def test_phrases_agree_with_transformers_from_any_thread(semantic_model, reference):
    encoder = siglip.TextEncoder()
    phrases = reference["phrases"].tolist()
    vectors = encoder.encode(phrases)
    assert (vectors * reference["phrase_vectors"]).sum(axis=1).min() >= AGREEMENT
    with ThreadPoolExecutor(4) as pool:
        singles = list(pool.map(lambda phrase: encoder.encode([phrase])[0], phrases))
    assert np.array_equal(singles, vectors)


def test_odd_phrases_give_vectors(semantic_model):
    encoder = siglip.TextEncoder()
    assert encoder.encode([]).shape == (0, siglip.EMBEDDING_SIZE)
    assert np.isfinite(encoder.encode(["", "caf\udce9", "a\0b\n", "犬" * 1000])).all()


def test_the_vocabulary_names_a_picture(semantic_model):
    words, vectors = siglip.vocabulary()
    embedding = siglip.PictureEncoder(1).encode(sample("wildlife/giraffe.jpg"))
    assert words[np.argmax(vectors @ embedding)] == "giraffe"


def test_the_vocabulary_is_lower_case_and_has_no_repeats():
    words = read_words()
    assert len({word.lower().strip() for word in words} & set(words)) == len(words)


def test_importing_the_packages_loads_nothing_heavy():
    program = (
        "import sys, urqe_gallery.models.siglip, urqe_gallery.signals.colour;"
        "assert not {'openvino', 'sentencepiece', 'skimage', 'scipy'} & set(sys.modules);"
        "assert not {'huggingface_hub', 'httpx2', 'safetensors'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True, cwd=SAMPLES.parent)


def test_the_runtime_reports_nothing(tmp_path):
    program = """
import sys

def forbid_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "urllib.Request"):
        print(event)
        raise RuntimeError(event)

sys.addaudithook(forbid_network)
from urqe_gallery.models import runtime
runtime.has_bf16()
assert not [name for name in sys.modules if name.startswith("openvino_telemetry.")]
"""
    # OpenVINO keeps quiet by itself when CI is set, which would hide a failure.
    environment = {**os.environ, "HOME": str(tmp_path), "CI": ""}
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, env=environment, capture_output=True, cwd=SAMPLES.parent)
    assert (done.returncode, done.stdout) == (0, b""), done.stderr
    assert not list(tmp_path.iterdir())


def test_two_threads_may_make_the_first_calls_of_a_process():
    program = """
import sys, threading
from concurrent.futures import ThreadPoolExecutor
import numpy as np
from urqe_gallery.models.runtime import compile_graph, ops

def build():
    source = ops.parameter([1, 4], np.float32)
    return source, ops.relu(source)

def use(number):
    request = compile_graph(build, 1, "f32")
    together.wait()
    return request.infer([np.ones((1, 4), np.float32)])[0].sum()

sys.setswitchinterval(1e-6)
together = threading.Barrier(4)
assert list(ThreadPoolExecutor(4).map(use, range(4))) == [4] * 4
"""
    subprocess.run([sys.executable, "-c", program], check=True, cwd=SAMPLES.parent, timeout=60)
