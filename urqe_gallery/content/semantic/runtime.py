"""OpenVINO, started without its usage reporting. Nothing else may import it."""

import sys
from typing import Any

# OpenVINO sends an event on import and keeps an identifier under ~/intel, unless this module
# is missing. Python raises ImportError for a None entry, and OpenVINO takes its own stub.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino  # noqa: E402
import openvino.opset13 as ops  # noqa: E402

__all__ = ["Node", "compile_graph", "has_bf16", "ops"]

Node = Any


def has_bf16() -> bool:
    """Whether the processor multiplies bfloat16 natively. Emulated, it is slower than float32."""
    chosen = openvino.Core().get_property("CPU", "INFERENCE_PRECISION_HINT")
    return bool(chosen == openvino.Type.bf16)


def compile_graph(source: Node, results: list[Node], threads: int, bf16: bool) -> Any:
    """A request whose `infer([array])` runs the graph. Zero threads means every core."""
    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        # Always stated: on ARM the default is float16, which the activations may overflow.
        "INFERENCE_PRECISION_HINT": "bf16" if bf16 else "f32",
        "INFERENCE_NUM_THREADS": threads,
        # Pinned threads would fight the window and the decoders for particular cores.
        "ENABLE_CPU_PINNING": False,
    }
    model = openvino.Model(results, [source])
    return openvino.Core().compile_model(model, "CPU", settings).create_infer_request()
