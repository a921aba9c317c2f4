"""How the small models run on onnxruntime."""

from pathlib import Path

import onnxruntime

from earmark.errors import Unavailable

# For a program that loaded onnxruntime before Earmark could set ORT_DISABLE_TELEMETRY, and for
# builds inside Windows, which ignore that variable.
onnxruntime.disable_telemetry_events()


def open_session(path: Path, *, varying_sizes: bool = False) -> onnxruntime.InferenceSession:
    """The caller's thread does all the work, so no pool spins while speech needs the cores.

    With `varying_sizes`, the memory for the largest input so far is not kept.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = not varying_sizes
    options.log_severity_level = 3
    try:
        return onnxruntime.InferenceSession(
            path,
            options,
            providers=["CPUExecutionProvider"],
            # On a CPU the fused step takes twice as long as the two that it replaces.
            disabled_optimizers=["SkipLayerNormFusion"],
        )
    except Exception as error:
        raise Unavailable(f"Could not load the ONNX model {path}: {error}") from error
