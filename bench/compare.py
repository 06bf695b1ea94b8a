"""Times opcc's generated Go package beside its peers, and checks every result.

A figure is the time of one call: the best batch of all rounds, pinned to --cores cores.
The peer "jit" is opcc's JIT, and "one-thread" is the generated package held to one thread.

The table onnx times the JIT beside onnxruntime. It also gives the time from opening the model to the first result,
and the most memory that the process has gained by then. Cases with "_int" in their names are quantised, and come last.
"""

import argparse
import importlib
import itertools
import math
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

TABLES = ["suite", "products", "models", "algorithms", "sparse", "training", "onnx", "tables", "scale"]

Times = dict[str, dict[str, float]]  # nanoseconds, by workload and by peer


def check(peer: str, name: str, got: Any, want: Any, tolerance: float) -> None:
    allowed = tolerance * abs(want).max()
    error = abs(got.ravel() - want.ravel()).max()
    if not error <= allowed:
        sys.exit(f"{peer} is wrong on {name}: off by {error:.3g}, allowed {allowed:.3g}")


def summary(ratios: dict[str, float]) -> str:
    worst = min(ratios, key=ratios.__getitem__)
    mean = math.exp(sum(map(math.log, ratios.values())) / len(ratios))
    return f"geomean {mean:.2f} worst {ratios[worst]:.2f} ({worst})"


def report(times: Times, columns: list[str]) -> None:
    print("| µs | " + " | ".join(columns) + " | best peer / opcc |\n|" + " --- |" * (len(columns) + 2))
    ratios = {name: min(ns for peer, ns in row.items() if peer != "opcc") / row["opcc"] for name, row in times.items()}
    for name, row in times.items():
        cells = [f"{float(f'{row[p] / 1000:.3g}'):g}" if p in row else "" for p in columns]
        print(f"| {name} | " + " | ".join(cells) + f" | {ratios[name]:.2f} |")
    print(summary(ratios))


def main(options: argparse.Namespace) -> None:
    # The libraries size their thread pools and pick their kernels on import, so this comes first.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-options.cores:])
    os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = str(options.cores)
    os.environ.pop("OPENBLAS_CORETYPE", None)
    os.environ.pop("OPENBLAS_L2_SIZE", None)
    if options.table == "onnx":
        compare_models(options)
    elif options.table in ["tables", "scale"]:
        importlib.import_module(options.table).report(options.rounds)
    else:
        compare_plans(options)


def compare_models(options: argparse.Namespace) -> None:
    import onnx_cases
    import onnx_table

    cases = onnx_cases.ready(options.cases, options.only) if options.cases else onnx_cases.built(options.only)
    for _, kind in itertools.groupby(sorted(cases, key=onnx_table.is_quantised), onnx_table.is_quantised):
        print(summary(onnx_table.report(list(kind), options.rounds)))


def compare_plans(options: argparse.Namespace) -> None:
    import numpy as np

    import runners

    table = importlib.import_module(options.table).TABLE
    workloads = [w for w in table.workloads if not options.only or w.name in options.only.split(",")]
    columns = ["opcc", *(["jax"] if options.compile else options.peers.split(",") if options.peers else table.peers)]
    expected = {w.name: w.expected() for w in workloads}
    times: Times = {w.name: {} for w in workloads}
    with tempfile.TemporaryDirectory() as tmp:
        bench = runners.Bench(Path(tmp), table.plan, workloads, expected)
        by_peer = {peer: bench.compiler(peer) if options.compile else bench.runner(peer) for peer in columns}
        for w in workloads * options.rounds:
            for peer, run in by_peer.items():
                if timing := run(w):
                    tolerance = 2e-5 if w.dtype is np.float32 else 1e-10
                    check(peer, w.name, np.asarray(timing[1], np.float64), expected[w.name], tolerance)
                    times[w.name][peer] = min(timing[0], times[w.name].get(peer, math.inf))
    report(times, columns)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", nargs="?", default=TABLES[0], choices=TABLES)
    parser.add_argument("--only", default="", help="workload names, comma-separated")
    parser.add_argument("--peers", default="", help="comma-separated; by default, the table's")
    parser.add_argument("--compile", action="store_true", help="time compiling and a first call, in the JIT and in JAX")
    parser.add_argument("--cores", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3, help="passes over the table, to ride out noise")
    parser.add_argument("--cases", type=Path, metavar="DIR",
                        help="for onnx, in place of its own models: DIR/CASE/model.onnx, with INPUT.npy for each input")
    options = parser.parse_args()
    if (options.peers or options.compile) if options.table == "onnx" else options.cases:
        parser.error("--cases is for the table onnx, and --peers and --compile are for the others")
    main(options)
