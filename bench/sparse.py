"""Sparse matrices beside SciPy, which the column numpy stands for."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from scipy.sparse import coo_array  # type: ignore[import-untyped]

from workload import HERE, Table, Workload

N = 150_000


@cache
def matrix(stored: int) -> Any:
    rng = np.random.default_rng(1)
    rows, cols = rng.integers(N, size=(2, stored), dtype=np.int32)
    return coo_array((rng.uniform(1, 5, stored), (rows, cols)), (N, N)).tocsr()


def outer(x: Any, u: np.ndarray, v: np.ndarray) -> Any:
    dots = np.einsum("ij,ij->i", u.repeat(np.diff(x.indptr), 0), v.take(x.indices, 0))
    dots += 1e-15
    return x.data @ np.log(dots, out=dots)


def workload(func: str, stored: int, shapes: list[tuple[int, ...]], formula: Callable[..., Any]) -> Workload:
    def data() -> list[np.ndarray]:
        x, rng = matrix(stored), np.random.default_rng(2)
        return [x.indptr.astype(np.int64), x.indices.astype(np.int64), x.data, *(rng.random(s) for s in shapes)]

    def in_scipy(_xp: Any, _offsets: Any, _indices: Any, _values: Any, *dense: np.ndarray) -> Any:
        return formula(matrix(stored), *dense)

    parts: list[tuple[int, ...]] = [(N + 1,), (stored,), (stored,)]
    return Workload(f"{func}-{stored // 1000}k", func, np.float64, parts + shapes, in_scipy, shapes[0], data=data)


def workloads(stored: int) -> list[Workload]:
    return [
        workload("outer", stored, [(N, 8)] * 2, outer),
        workload("vector", stored, [(N,)], lambda x, v: x @ v),
        workload("matrix", stored, [(N, 32)], lambda x, d: x @ d),
    ]


TABLE = Table(HERE / "plans/sparse.ir", ["numpy"], workloads(450_000) + workloads(4_500_000))
