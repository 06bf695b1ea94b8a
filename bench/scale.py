"""Data past one machine's memory: streaming a file beside only reading it, and Spark beside onnxruntime on Spark.

The Spark part runs if SPARK_HOME is set. Times are of whole processes, the best of all rounds.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MEMORY = 100_000_000
COLUMNS = 32
SCORED_ROWS, PARTS = 8_000_000, 16
MASTER = "local-cluster[2,1,2048]"  # two executors of one core

STATISTICS = """
func statistics(X: f64[n, d]) -> (mean: f64[1, d], sd: f64[1, d], low: f64[1, d], high: f64[1, d], G: f64[d, d]) {
  mean = colMeans(X)
  sd = colSds(X)
  low = colMins(X)
  high = colMaxs(X)
  G = t(X) %*% X
}
"""


def write_tables(folder: Path) -> None:
    """Writes a file of ten times MEMORY in each format, and the statistics of the binary ones."""
    import numpy as np
    import pyarrow as pa
    from pyarrow import csv, feather, parquet

    x = np.random.default_rng(1).normal(size=(10 * MEMORY // 8 // COLUMNS, COLUMNS))
    table = pa.table({f"x{j}": x[:, j] for j in range(COLUMNS)})
    few = len(x) * 8 // 19  # a cell takes about 19 characters
    np.save(folder / "x.npy", x)
    parquet.write_table(table, folder / "x.parquet")
    feather.write_feather(table, folder / "x.arrow", compression="uncompressed")
    csv.write_csv(table.slice(0, few), folder / "x.csv")
    np.savez(folder / "want.npz", sd=x.std(0, ddof=1), G=x.T @ x)
    np.savez(folder / "want.csv.npz", sd=x[:few].std(0, ddof=1), G=x[:few].T @ x[:few])


def read(path: Path) -> None:
    """Reads a file a block at a time, with pyarrow if it needs decoding, and prints the seconds."""
    import pyarrow as pa
    from pyarrow import csv, parquet

    start = time.perf_counter()
    if path.suffix == ".npy":
        with path.open("rb", buffering=0) as file:
            buffer = bytearray(1 << 20)
            while file.readinto(buffer):
                pass
    elif path.suffix == ".arrow":
        reader = pa.ipc.open_file(pa.OSFile(str(path)))
        for i in range(reader.num_record_batches):
            reader.get_batch(i)
    else:
        for _ in csv.open_csv(path) if path.suffix == ".csv" else parquet.ParquetFile(path).iter_batches():
            pass
    print(time.perf_counter() - start)


def check(path: Path) -> None:
    import numpy as np

    got, want = np.load(path.parent / "got.npz"), np.load(path.parent / ("want.csv.npz" if path.suffix == ".csv" else "want.npz"))
    for name in want:
        np.testing.assert_allclose(got[name].reshape(want[name].shape), want[name], rtol=1e-9, atol=1e-7)


def write_scoring(folder: Path) -> None:
    """Writes a random forest of 200 trees, and a folder of rows for it."""
    import numpy as np
    import pyarrow as pa
    from pyarrow import parquet
    from skl2onnx import to_onnx
    from sklearn.ensemble import RandomForestRegressor

    random = np.random.default_rng(1)
    x = random.normal(size=(20_000, 20)).astype(np.float32)
    forest = RandomForestRegressor(200, max_depth=10, max_features=5, n_jobs=-1, random_state=1).fit(x, np.sin(x).sum(1) + x[:, 0] * x[:, 1])
    (folder / "trees.onnx").write_bytes(to_onnx(forest, x[:1]).SerializeToString())
    (folder / "rows").mkdir()
    for part in range(PARTS):
        cells = random.normal(size=(20, SCORED_ROWS // PARTS)).astype(np.float32)
        parquet.write_table(pa.table({f"x{j}": column for j, column in enumerate(cells)}), folder / f"rows/part-{part}.parquet")


def score_with_onnxruntime(folder: Path) -> None:
    from pyspark.sql import SparkSession

    spark = SparkSession.builder.getOrCreate()
    model = spark.sparkContext.broadcast((folder / "trees.onnx").read_bytes())

    def score(batches: Iterator[Any]) -> Iterator[Any]:
        import numpy as np
        import onnxruntime
        import pyarrow as pa

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # as Spark gives a task
        session = onnxruntime.InferenceSession(model.value, options)
        for batch in batches:
            x = np.column_stack([column.to_numpy() for column in batch.columns])
            yield pa.record_batch({"variable": session.run(None, {"X": x})[0].ravel()})

    scores = spark.read.parquet(str(folder / "rows")).mapInArrow(score, "variable float")
    scores.write.mode("overwrite").parquet(str(folder / "theirs.parquet"))
    spark.stop()


def check_scores(folder: Path) -> None:
    import numpy as np
    from pyarrow import parquet

    ours, theirs = (np.sort(parquet.read_table(folder / name).column(0)) for name in ["ours.parquet", "theirs.parquet"])
    np.testing.assert_allclose(ours, theirs, atol=1e-4)  # sorted, since Spark alone does not keep the order of the rows


def own(step: Any, path: Path) -> str:
    """Runs one of this file's functions in a process of its own, since a child's peak memory starts at its parent's."""
    return subprocess.check_output([sys.executable, __file__, step.__name__, path], text=True)


def timed(command: list[Any]) -> tuple[float, float]:
    """Returns the seconds that a command takes, and its peak memory in MB."""
    start = time.perf_counter()
    with tempfile.TemporaryFile() as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            log.seek(0)
            sys.exit(log.read().decode()[-2000:])
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def evict(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def report_streaming(folder: Path, rounds: int) -> None:
    own(write_tables, folder)
    (folder / "statistics.ir").write_text(STATISTICS)
    print("| Format | opcc, MB/s | Share of reading from disk | Share of reading from cache | Peak, MB |\n|" + " --- |" * 5)
    for path in (folder / f"x.{extension}" for extension in ["npy", "parquet", "arrow", "csv"]):
        outputs = [f"--out={name}={folder / 'got.npz'}" for name in ["mean", "sd", "low", "high", "G"]]
        command = [folder / "opcc", "run", folder / "statistics.ir", f"--in=X={path}", f"--memory={MEMORY}", *outputs]
        times, peak = [], 0.0
        for _ in range(rounds):
            evict(path)
            reading = float(own(read, path))
            evict(path)
            (cold, first), (warm, second) = timed(command), timed(command)
            rereading = min(float(own(read, path)) for _ in range(3))  # the first may find pages evicted
            times.append((reading, cold, rereading, warm))
            peak = max(peak, first, second)
        own(check, path)
        reading, cold, rereading, warm = map(min, zip(*times, strict=True))
        print(f"| {path.suffix} | {path.stat().st_size / cold / 1e6:.0f} | {reading / cold:.2f} | {rereading / warm:.2f} | {peak:.0f} |", flush=True)
        path.unlink()


def report_spark(folder: Path, rounds: int) -> None:
    own(write_scoring, folder)
    ours = [folder / "opcc", "run", folder / "trees.onnx", "--in", folder / "rows", "--out", folder / "ours.parquet", "--spark", MASTER]
    theirs = [Path(os.environ["SPARK_HOME"]) / "bin/spark-submit", "--master", MASTER, "--conf", "spark.ui.enabled=false"]
    pairs = [
        (timed([*ours, "--spark-conf", "spark.ui.enabled=false"])[0], timed([*theirs, __file__, "score_with_onnxruntime", folder])[0])
        for _ in range(rounds)
    ]
    own(check_scores, folder)
    time, peer = map(min, zip(*pairs, strict=True))
    print(f"\nScoring {SCORED_ROWS:,} rows on Spark: opcc {time:.0f} s, onnxruntime {peer:.0f} s, ratio {peer / time:.2f}")


def report(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as tmp:
        folder = Path(tmp)
        subprocess.run(["go", "build", "-o", folder / "opcc", "./cmd/opcc"], cwd=Path(__file__).parent.parent, check=True)
        report_streaming(folder, rounds)
        if "SPARK_HOME" in os.environ:
            os.environ["PYSPARK_PYTHON"] = sys.executable
            report_spark(folder, rounds)


if __name__ == "__main__":
    globals()[sys.argv[1]](Path(sys.argv[2]))
