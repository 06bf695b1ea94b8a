"""Measures onnxruntime on one case, as `jit model` measures opcc: onnx_peer.py CASE"""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from runners import time_call


def memory(field: str) -> int:
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return 1024 * int(status[field].split()[0])


def as_array(output: Any) -> np.ndarray:
    if isinstance(output, list):  # of ZipMap
        return np.array([list(row.values()) for row in output], np.float32)
    return output.astype(str) if output.dtype == object else output


def main(case: Path) -> None:
    inputs = {file.stem: np.load(file) for file in case.glob("*.npy")}
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))
    before, start = memory("VmRSS"), time.perf_counter_ns()
    session = onnxruntime.InferenceSession(case / "model.onnx", options, providers=["CPUExecutionProvider"])
    session.run(None, inputs)
    first = time.perf_counter_ns() - start
    peak = memory("VmHWM") - before  # before time_call keeps a second set of outputs
    call, outputs = time_call(lambda: session.run(None, inputs))
    print(json.dumps({"call": call, "first": first, "peak": peak}))
    for i, output in enumerate(outputs):
        np.save(f"{i}.npy", as_array(output))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
