"""ONNX models in opcc's JIT, beside onnxruntime. Each measurement has a process of its own."""

import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from workload import HERE

Figures = dict[str, float]  # "call" and "first" in nanoseconds, and "peak" in bytes

# Of an output's error, relative to its norm. Where activations are quantised, a last bit may move one by a whole step.
TOLERANCE, QUANTISED_TOLERANCE = 1e-4, 0.1


def measure(command: list[Any]) -> tuple[Figures, list[np.ndarray]]:
    """The command prints its figures, and writes its outputs to 0.npy, 1.npy, …"""
    with tempfile.TemporaryDirectory() as tmp:
        figures = json.loads(subprocess.check_output(command, cwd=tmp))
        return figures, [np.load(file) for file in sorted(Path(tmp).glob("*.npy"), key=lambda file: int(file.stem))]


def error_of(got: np.ndarray, want: np.ndarray) -> float:
    if got.shape != want.shape or got.dtype.kind != want.dtype.kind:
        return math.inf
    inexact = np.isfinite(want) if want.dtype.kind == "f" else np.zeros(want.shape, bool)
    if not np.array_equal(got[~inexact], want[~inexact], equal_nan=want.dtype.kind == "f"):
        return math.inf
    got, want = got[inexact].astype(np.float64), want[inexact].astype(np.float64)
    return float(np.linalg.norm(got - want) / max(float(np.linalg.norm(want)), sys.float_info.min))


def is_quantised(case: Path) -> bool:
    return "_int" in case.name


def compare(case: Path, jit: Path, rounds: int) -> tuple[Figures, Figures]:
    """Returns the least of each figure, for opcc and for onnxruntime."""
    runs, allowed = [], QUANTISED_TOLERANCE if is_quantised(case) else TOLERANCE
    for _ in range(rounds):
        ours, got = measure([jit, "model", case])
        theirs, want = measure([sys.executable, HERE / "onnx_peer.py", case])
        for i, pair in enumerate(zip(got, want, strict=True)):
            if not (error := error_of(*pair)) <= allowed:
                sys.exit(f"opcc and onnxruntime differ on output {i} of {case.name}: by {error:.3g}, allowed {allowed}")
        runs.append((ours, theirs))
    ours, theirs = ({key: min(run[key] for run in side) for key in side[0]} for side in zip(*runs, strict=True))
    return ours, theirs


def report(cases: list[Path], rounds: int) -> dict[str, float]:
    """Prints a row for each case, and returns the ratios of the times."""
    ratios = {}
    with tempfile.TemporaryDirectory() as tmp:
        jit = Path(tmp) / "jit.bin"
        subprocess.run(["go", "build", "-o", jit, "./jit"], cwd=HERE, check=True)
        print("| Case | opcc, ms | onnxruntime | Ratio | First result, s | onnxruntime | Peak, MB | onnxruntime |")
        print("|" + " --- |" * 8)
        for case in cases:
            ours, theirs = compare(case, jit, rounds)
            ratios[case.name] = theirs["call"] / ours["call"]
            call, first, peak = (" | ".join(f"{float(f'{side[key] / unit:.3g}'):g}" for side in (ours, theirs))
                                 for key, unit in (("call", 1e6), ("first", 1e9), ("peak", 1e6)))
            print(f"| {case.name} | {call} | {ratios[case.name]:.2f} | {first} | {peak} |", flush=True)
    return ratios
