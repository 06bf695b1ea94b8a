"""Scripts on tables: encoding a CSV file beside pandas with scikit-learn, and a compressed matrix beside a dense one.

Each measurement has a process of its own, whose peak memory it gives too.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from workload import HERE

CATEGORIES = [2, 3, 5, 8, 12, 20, 30, 50, 100, 200]  # of each column of text; as many columns have numbers

ENCODE = """
start = time()
[X, M] = transformencode(target=read($1, data_type="frame"), spec="{ids:true, dummycode:[1,3,5,7,9,11,13,15,17,19]}")
print((time() - start) / 1e9 + " " + sum(X) / ncol(X))
"""

MULTIPLY = """
X = read($1)
if ($2) X = compress(X)
v = seq(1, ncol(X))
best = Inf
for (i in 1:20) {
  start = time()
  r = t(X) %*% (X %*% v)
  best = min(best, time() - start)
  v = r / max(abs(r))
}
print(best / 1e9 + " " + sum(v))
"""


def encode_with_pandas(path: str) -> None:
    import time

    import pandas
    from sklearn.compose import make_column_transformer
    from sklearn.preprocessing import OneHotEncoder

    start = time.perf_counter()
    table = pandas.read_csv(path)
    x = make_column_transformer((OneHotEncoder(), list(table.columns[::2])), remainder="passthrough").fit_transform(table)
    print(time.perf_counter() - start, x.sum() / x.shape[1])


def write_inputs(folder: Path, rows: int) -> None:
    """Writes a table of mixed columns, and a matrix that has 16 values of its own in each column."""
    import numpy as np
    import pandas

    random, columns = np.random.default_rng(1), dict[str, Any]()
    for j, count in enumerate(CATEGORIES):
        columns[f"text{j}"] = np.array([f"kind_{j}_{k}" for k in range(count)])[random.integers(count, size=rows)]
        columns[f"number{j}"] = random.integers(100_000, size=rows) if j % 2 else random.normal(50, 20, rows).round(3)
    pandas.DataFrame(columns).to_csv(folder / "table.csv", index=False)
    np.save(folder / "x.npy", random.normal(size=(16, 50))[random.integers(16, size=(2_000_000, 50), dtype=np.uint8), np.arange(50)])


def measure(command: list[Any]) -> tuple[float, float, float]:
    """Returns the seconds and the checksum that a command prints, and its peak memory in MB."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        seconds, checksum = map(float, process.stdout.read().split())
        return seconds, checksum, os.wait4(process.pid, 0)[2].ru_maxrss / 1000


def compare(name: str, ours: list[Any], theirs: list[Any], rounds: int) -> None:
    (time, got, peak), (peer_time, want, peer_peak) = map(min, zip(*((measure(ours), measure(theirs)) for _ in range(rounds)), strict=True))
    if abs(got - want) > 1e-9 * abs(want):
        sys.exit(f"the results of {name} differ: {got} and {want}")
    print(f"| {name} | {time:.3g} | {peer_time:.3g} | {peer_time / time:.2f} | {peak:.0f} | {peer_peak:.0f} |", flush=True)


def report(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as tmp:
        folder = Path(tmp)
        subprocess.run(["go", "build", "-o", folder / "opcc", "./cmd/opcc"], cwd=HERE.parent, check=True)
        subprocess.run([sys.executable, __file__, "inputs", folder], check=True)  # a child's peak starts at its parent's
        (folder / "encode.dml").write_text(ENCODE)
        (folder / "multiply.dml").write_text(MULTIPLY)
        print("| Work | opcc, s | Peer | Ratio | Peak, MB | Peer |\n|" + " --- |" * 6)
        table, multiply = folder / "table.csv", [folder / "opcc", "run", folder / "multiply.dml", "-args", folder / "x.npy"]
        compare("encode", [folder / "opcc", "run", folder / "encode.dml", "-args", table], [sys.executable, __file__, "pandas", table], rounds)
        compare("compressed", [*multiply, "TRUE"], [*multiply, "FALSE"], rounds)


if __name__ == "__main__":
    if sys.argv[1] == "inputs":
        write_inputs(Path(sys.argv[2]), 1_000_000)
    else:
        encode_with_pandas(sys.argv[2])
