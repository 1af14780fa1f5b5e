"""OpenVINO, started without its usage reporting. Nothing else may import it."""

import sys
import threading
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from urqe_gallery.errors import StorageError
from urqe_gallery.files import atomic_write

# OpenVINO sends an event on import and keeps an identifier under ~/intel, unless this module
# is missing. Python raises ImportError for a None entry, and OpenVINO takes its own stub.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino  # noqa: E402
import openvino.opset13 as ops  # noqa: E402

__all__ = [
    "BF16",
    "F32",
    "Kept",
    "Node",
    "compile_file",
    "compile_graph",
    "constant",
    "has_bf16",
    "ops",
]

Node = Any
BF16, F32 = openvino.Type.bf16, openvino.Type.f32
# The type that a whole graph computes in. "dynamic" leaves each node the type it was built with.
Precision = Literal["f32", "bf16", "dynamic"]

# OpenVINO's bindings deadlock when two threads make a process's first calls at once: one waits
# for a C++ static while holding the GIL, which its initialiser needs. So calls take turns.
_STARTING = threading.Lock()


class Kept(NamedTuple):
    """A compiled graph in a file, which loads in a third of the time that compiling takes.

    The file ends with a CRC-32 of the graph and of its `recipe`, so a damaged or stale one is not
    used. OpenVINO itself refuses one from another of its versions, or another kind of processor.
    """

    path: Path
    recipe: bytes

    def read(self, settings: dict[str, Any]) -> Any | None:
        with suppress(OSError, RuntimeError), self.path.open("rb") as stream:
            # OpenVINO must own the memory: the graph goes on referring to it.
            graph = openvino.Tensor(openvino.Type.u8, [max(0, self.path.stat().st_size - 4)])
            stream.readinto(graph.data)
            if stream.read() == self._checksum(graph.data):
                return openvino.Core().import_model(graph, "CPU", settings)
        return None

    def write(self, compiled: Any) -> None:
        """Where the folder is full or not this user's, each start compiles."""
        with suppress(StorageError), atomic_write(self.path) as stream:
            graph = compiled.export_model().getbuffer()
            stream.writelines([graph, self._checksum(graph)])

    def _checksum(self, graph: memoryview) -> bytes:
        return zlib.crc32(graph, zlib.crc32(self.recipe)).to_bytes(4)


def has_bf16() -> bool:
    """Whether the processor multiplies bfloat16 natively. Emulated, it is slower than float32."""
    with _STARTING:
        chosen = openvino.Core().get_property("CPU", "INFERENCE_PRECISION_HINT")
        return bool(chosen == BF16)


def constant(values: NDArray[Any]) -> Node:
    """A node that refers to the array, where `ops` would copy it."""
    return ops.constant(np.ascontiguousarray(values), shared_memory=True)


def compile_graph(
    build: Callable[[], tuple[Node, Node]],
    threads: int,
    precision: Precision,
    kept: Kept | None = None,
) -> Any:
    """Compile the graph whose input and output `build` returns. Run it with `.infer([array])`.

    Zero threads means every core.
    """
    with _STARTING:
        settings = _settings(threads, precision)
        compiled = kept.read(settings) if kept else None
        if compiled is None:
            source, result = build()
            model = openvino.Model([result], [source])
            compiled = openvino.Core().compile_model(model, "CPU", settings)
            if kept:
                kept.write(compiled)
        request = compiled.create_infer_request()
        request.infer([np.zeros(tuple(compiled.input().shape), np.float32)])
    return request


def compile_file(
    path: Path, shape: Sequence[int], threads: int, precision: Precision
) -> tuple[Any, dict[str, str]]:
    """Compile an ONNX file for an input in whose shape -1 is any size. Also gives its metadata."""
    with _STARTING:
        model = openvino.Core().read_model(path)
        model.reshape(list(shape))
        notes = dict(model.get_rt_info().items()).get("framework", {})
        compiled = openvino.Core().compile_model(model, "CPU", _settings(threads, precision))
        return compiled.create_infer_request(), {key: notes[key].value for key in notes}


def _settings(threads: int, precision: Precision) -> dict[str, Any]:
    return {
        "PERFORMANCE_HINT": "LATENCY",
        # Never left to the default: on ARM that is float16, which the activations may overflow.
        "INFERENCE_PRECISION_HINT": precision,
        "INFERENCE_NUM_THREADS": threads,
        # Pinned threads would fight the window and the decoders for particular cores.
        "ENABLE_CPU_PINNING": False,
    }
