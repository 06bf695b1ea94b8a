"""The Spark side of opcc: it lists, reads, caches and writes tables, and pipes each partition through opcc's binary.

opcc starts it with spark-submit, and sends it one request at a time as a line of JSON. When that connection ends,
any running job is cancelled.
"""

import base64
import json
import os
import queue
import re
import socket
import struct
import subprocess
import sys
import threading
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any
from urllib.parse import unquote, urlparse

import pyarrow as pa
from pyspark import SparkFiles, TaskContext
from pyspark.accumulators import AccumulatorParam
from pyspark.sql import SparkSession, functions

Message = dict[str, Any]

HEADER = "<cQ"  # of each frame on the executor's pipes: its kind and its length
FAULT = re.compile(r"opcc fault <([A-Za-z0-9+/=]+)>")
SPLIT_BYTES = str(32 << 20)


def encode(data: bytes) -> str:
    return base64.b64encode(data).decode()


def arrow_bytes(table: Any) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write(table)
    return bytes(sink.getvalue())


def is_needed(column: str, request: Message) -> bool:
    keys = request.get("Keys")
    return not keys or any(key == column or key.startswith((column + "_", column + ".")) or column.startswith(key + "_") for key in keys)


def input_frames(batches: Iterator[Any], form: str) -> Iterator[tuple[bytes, bytes]]:
    for batch in batches:
        if form == "parquet":
            yield b"A", arrow_bytes(batch)
        elif form == "csv":
            yield b"T", b"".join(line + b"\n" for line in batch.column(0).to_pylist())
        else:
            yield from ((b"B", block.as_py()) for block in batch.column("data"))


def piped(binary: str, frames: Iterator[tuple[bytes, bytes]]) -> Iterator[tuple[bytes, bytes]]:
    """Runs opcc on some frames, and yields those that it gives."""
    failures: list[BaseException] = []

    def feed(pipe: IO[bytes]) -> None:
        try:
            with pipe:
                for kind, data in frames:
                    pipe.write(struct.pack(HEADER, kind, len(data)))
                    pipe.write(data)
        except BrokenPipeError:
            pass  # opcc has failed, and says why
        except BaseException as error:  # noqa: BLE001 - the task raises it again
            failures.append(error)

    fault = b""
    with subprocess.Popen([SparkFiles.get(binary), "executor"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        feeder = threading.Thread(target=feed, args=(process.stdin,), daemon=True)
        feeder.start()
        while header := process.stdout.read(struct.calcsize(HEADER)):
            kind, length = struct.unpack(HEADER, header)
            data = process.stdout.read(length)
            if kind == b"F":
                fault = data
            elif len(data) == length:
                yield kind, data
        feeder.join()
    if failures:
        raise failures[0]
    if fault:
        raise RuntimeError(f"opcc fault <{encode(fault)}>")
    if process.returncode != 0:
        raise RuntimeError(f"opcc ended with the status {process.returncode} on an executor")


class ByPartition(AccumulatorParam):  # type: ignore[misc]
    """Gathers a result of each partition. A task that runs again only repeats its entry."""

    def zero(self, value: dict[int, bytes]) -> dict[int, bytes]:
        return {}

    def addInPlace(self, value1: dict[int, bytes], value2: dict[int, bytes]) -> dict[int, bytes]:
        value1.update(value2)
        return value1


@dataclass
class Table:
    root: str
    frame: Any
    form: str  # "parquet", "csv", or "blocks" once opcc has decoded it
    replaced: bool = False


class Driver:
    """Has a method for each kind of request."""

    def __init__(self, binary: str) -> None:
        # A file costs as much to open as a partition may hold, so no two share one, and the rows keep their order.
        builder = SparkSession.builder.config("spark.sql.files.maxPartitionBytes", SPLIT_BYTES)
        self.spark = builder.config("spark.sql.files.openCostInBytes", SPLIT_BYTES).getOrCreate()
        self.context = self.spark.sparkContext
        self.context.addFile(binary)
        self.binary = os.path.basename(binary)
        self.tables: list[Table] = []
        self.work: Any = None  # the broadcast of the last job
        self.staged: list[tuple[Any, Any, str | None]] = []  # folder, destination and .mtd file

    def path(self, *names: Any) -> tuple[Any, Any]:
        path = self.context._jvm.org.apache.hadoop.fs.Path(*map(str, names))
        files = path.getFileSystem(self.context._jsc.hadoopConfiguration())
        return files.makeQualified(path), files

    def read(self, paths: list[str], form: str) -> Any:
        literal = [re.sub(r"([\\{}\[\]*?])", r"\\\1", path) for path in paths]
        reader = self.spark.read.option("recursiveFileLookup", True)  # opcc adds the columns of folders such as year=2024
        if form == "parquet":
            return reader.parquet(*literal)
        return reader.text(literal).select(functions.col("value").cast("binary"))

    def parts(self, request: Message) -> Message:
        root, files = self.path(request["Path"])
        if not files.exists(root):
            raise FileNotFoundError("no such file or directory")
        found, parts = files.listFiles(root, True), []
        while found.hasNext():
            if (status := found.next()).getLen() > 0:
                parts.append(status.getPath().toString()[len(root.toString()) + 1 :])
        return {"Path": root.toString(), "Parts": parts}

    def head(self, request: Message) -> Message:
        first = self.read(request["Parts"], request["Form"]).limit(request["Rows"])
        if request["Form"] == "parquet":
            return {"Data": encode(arrow_bytes(first.toArrow()))}
        return {"Data": encode(b"".join(row[0] + b"\n" for row in first.collect()))}

    def check_columns(self, request: Message) -> None:
        """Refuses parts that differ. Spark would take the columns of one, and fill those that another lacks with nulls."""
        parquet, first = self.context._jvm.org.apache.parquet, None
        only_schema = parquet.format.converter.ParquetMetadataConverter.SKIP_ROW_GROUPS
        for part in request["Parts"]:
            footer = parquet.hadoop.ParquetFileReader.readFooter(self.context._jsc.hadoopConfiguration(), self.path(part)[0], only_schema)
            fields = re.findall(r"(?m)^  \w+ (\S+) (.*?)(?: \(.*\))?(?: = \d+)?(?:;| \{)$", footer.getFileMetaData().getSchema().toString())
            own = {f"{name}: {kind}" for kind, name in fields if is_needed(name, request)}
            if own != (first := own if first is None else first):
                raise ValueError(f"on Spark all parts need the same columns, but {part} differs from the first in {sorted(own ^ first)}")

    def open(self, request: Message) -> Message:
        """Makes a table, and finds which rows or lines of which part each partition has."""
        if request["Form"] == "parquet":
            self.check_columns(request)
        frame = self.read(request["Parts"], request["Form"])
        numbers = {self.path(part)[0].toUri().getPath(): i for i, part in enumerate(request["Parts"])}
        place = functions.spark_partition_id(), functions.input_file_name(), functions.input_file_block_start()
        counts = frame.select(*place).toDF("partition", "file", "start").groupBy("partition", "file", "start").count().collect()
        splits = sorted((numbers[unquote(urlparse(file).path)], start, partition, rows) for partition, file, start, rows in counts)
        if request.get("Keys"):
            needed = [name for name in frame.columns if is_needed(name, request)] or frame.columns[:1]
            frame = frame.select(*["`" + name.replace("`", "``") + "`" for name in needed])
        self.tables.append(Table(request["Path"], frame, request["Form"]))
        return {"Table": len(self.tables) - 1, "Splits": [{"Part": s[0], "Partition": s[2], "Rows": s[3]} for s in splits]}

    def mapped(self, request: Message, schema: str, convert: Callable[[int, bytes, bytes], Iterator[Any]]) -> Any:
        """Returns the frame of what convert makes of each frame that opcc gives for a partition."""
        table = self.tables[request["Table"]]
        if table.replaced:
            raise RuntimeError("it has been replaced since it was opened")
        tasks = {int(partition): base64.b64decode(task) for partition, task in request["Tasks"].items()}
        work, binary, form = self.context.broadcast((base64.b64decode(request["Job"]), tasks)), self.binary, table.form

        def compute(batches: Iterator[Any]) -> Iterator[Any]:
            (job, own), partition = work.value, TaskContext.get().partitionId()

            def frames() -> Iterator[tuple[bytes, bytes]]:
                yield from ((b"J", job), (b"J", own[partition]))
                yield from input_frames(batches, form)

            if partition in own:
                for kind, data in piped(binary, frames()):
                    yield from convert(partition, kind, data)
            for _ in batches:  # Spark discards a Python worker that leaves some unread
                pass

        self.work = work
        return table.frame.mapInArrow(compute, schema)

    def cache(self, request: Message) -> Message:
        """Has later jobs read a table as decoded blocks. Each of those starts with its number of rows."""

        def convert(partition: int, _: bytes, data: bytes) -> Iterator[Any]:
            yield pa.record_batch({"partition": [partition], "rows": [struct.unpack_from("<Q", data)[0]], "data": [data]})

        table = self.tables[request["Table"]]
        table.frame, table.form = self.mapped(request, "partition long, rows long, data binary", convert).persist(), "blocks"
        blocks = table.frame.select("partition", "rows").collect() if request.get("Count") else []
        return {"Splits": [{"Partition": partition, "Rows": rows} for partition, rows in blocks]}

    def run(self, request: Message) -> Message:
        def convert(partition: int, _: bytes, data: bytes) -> Iterator[Any]:
            yield pa.record_batch({"partition": [partition], "data": [data]})

        results = self.mapped(request, "partition long, data binary", convert).collect()
        self.work.unpersist()
        return {"Results": {partition: encode(data) for partition, data in results}}

    def write(self, request: Message) -> Message:
        """Is run for a job that also gives rows. Those go to a hidden folder, until commit."""
        target, files = self.path(request["Path"])
        is_foreign = files.isDirectory(target) and len(files.listStatus(target)) > 0 and not files.exists(self.path(target, "_SUCCESS")[0])
        if is_foreign:
            raise FileExistsError("it is a folder that Spark has not written; delete it, or pick another name")
        folder = self.path(target.getParent(), f".{target.getName()}.{uuid.uuid4().hex}")[0]
        self.staged.append((folder, target, request.get("Metadata")))
        results, is_text = self.context.accumulator({}, ByPartition()), request["Form"] == "csv"

        def convert(partition: int, kind: bytes, data: bytes) -> Iterator[Any]:
            if kind == b"R":
                results.add({partition: data})
            elif is_text:
                yield pa.record_batch({"c0": [data.removesuffix(b"\n").decode()]})
            else:
                block = pa.ipc.open_file(data).read_all()
                types = [pa.string() if t == pa.large_string() else t for t in block.schema.types]
                names = [f"c{j}" for j in range(len(types))]
                yield from block.rename_columns(names).cast(pa.schema(zip(names, types, strict=True))).to_batches()

        schema = ", ".join(f"c{j} {kind}" for j, kind in enumerate(request["Types"]))
        writer = self.mapped(request, schema, convert).toDF(*request["Names"]).write
        writer.format("text" if is_text else "parquet").save(folder.toString())
        self.put_in_order(folder, request["Order"], request["Form"])
        return {"Results": {partition: encode(data) for partition, data in results.value.items()}}

    def put_in_order(self, folder: Any, partitions: list[int], extension: str) -> None:
        """Numbers the parts by their rows. Spark numbers them by the size of what they were read from."""
        files, ranks = self.path(folder)[1], {partition: rank for rank, partition in enumerate(partitions)}
        for status in files.listStatus(folder):
            if part := re.match(r"part-(\d+)-.*-c(\d+)", status.getPath().getName()):
                if int(part[1]) not in ranks:
                    files.delete(status.getPath(), False)
                    continue
                self.rename(status.getPath(), self.path(folder, f"part-{ranks[int(part[1])]:05}-{part[2]}.{extension}")[0])
        files.create(self.path(folder, "_SUCCESS")[0], True).close()

    def rename(self, old: Any, new: Any) -> None:
        if not self.path(old)[1].rename(old, new):
            raise OSError(f"cannot rename {old.toString()} to {new.toString()}")

    def commit(self, _: Message) -> Message:
        for folder, target, metadata in self.staged:
            earlier, files = self.path(folder.toString() + ".old")
            if files.exists(target):
                self.rename(target, earlier)
            self.rename(folder, target)
            files.delete(earlier, True)
            described = self.path(target.toString() + ".mtd")[0]
            files.delete(described, False)
            if metadata:
                files.setWriteChecksum(False)  # which would be a hidden file beside it
                out = files.create(described, True)
                out.write(base64.b64decode(metadata))
                out.close()
            for table in self.tables:
                table.replaced |= (table.root + "/").startswith(target.toString() + "/")
        self.staged = []
        return {}

    def stop(self) -> None:
        try:
            for folder, _, _ in self.staged:
                self.path(folder)[1].delete(folder, True)
        finally:
            self.spark.stop()


def describe(error: Exception) -> Message:
    if fault := FAULT.search(str(error)):
        return {"Fault": fault[1]}
    lines = [line for line in str(error).splitlines() if line.strip() and not line[0].isspace() and not line.startswith("Traceback")]
    return {"Error": " ".join(list(dict.fromkeys(lines))[:4])[:1000] or repr(error)}


def main() -> None:
    port, binary = sys.argv[1:]
    with socket.create_connection(("127.0.0.1", int(port))) as connection, connection.makefile("rb") as lines:

        def send(message: Message) -> None:
            connection.sendall(json.dumps(message).encode() + b"\n")

        driver = Driver(binary)
        requests: queue.Queue[Message | None] = queue.Queue()

        def listen() -> None:
            try:
                for line in lines:
                    requests.put(json.loads(line))
            finally:
                requests.put(None)
                driver.context.cancelAllJobs()

        try:
            threading.Thread(target=listen, daemon=True).start()
            send({"Secret": os.environ["OPCC_SPARK_SECRET"]})
            while request := requests.get():
                try:
                    reply = getattr(driver, request["Kind"])(request)
                except Exception as error:  # noqa: BLE001 - opcc reports it
                    reply = describe(error)
                send(reply)
        finally:
            driver.stop()


if __name__ == "__main__":
    main()
