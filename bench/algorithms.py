"""The iterative methods of examples/algorithms beside the same steps in NumPy."""

from typing import Any

import numpy as np

from workload import HERE, Table, Workload

ROWS, COLS, CENTRES, STEPS = 100_000, 100, 10, 5


def ridge(_: Any, x: Any, y: Any) -> Any:
    w, r = np.zeros(COLS), x.T @ y
    p, size = r, r @ r
    for _ in range(STEPS):
        q = x.T @ (x @ p) + p
        alpha = size / (p @ q)
        w, r = w + alpha * p, r - alpha * q
        previous, size = size, r @ r
        p = r + size / previous * p
    return w


def logistic(_: Any, x: Any, y: Any) -> Any:
    w = np.zeros(COLS)
    for _ in range(STEPS):
        w = w - (x.T @ (1 / (1 + np.exp(-(x @ w))) - y)) / ROWS
    return w


def kmeans(_: Any, x: Any, centres: Any) -> Any:
    for _ in range(STEPS):
        distances = (centres * centres).sum(axis=1) - 2 * (x @ centres.T)
        nearest = (distances <= distances.min(axis=1, keepdims=True)).astype(np.float64)
        members = nearest.sum(axis=0)[:, None]
        centres = np.where(members > 0, nearest.T @ x / members, centres)
    return centres


def centred() -> list[np.ndarray]:
    rng = np.random.default_rng(1)
    return [rng.normal(size=(ROWS, COLS)) * np.linspace(0.2, 1, COLS), rng.integers(0, 2, ROWS).astype(np.float64)]


TABLE = Table(HERE.parent / "examples/algorithms/algorithms.ir", ["numpy"], [
    Workload("ridge", "ridge", np.float64, [(ROWS, COLS), (ROWS,)], ridge, (STEPS, 1, ROWS, COLS), data=centred),
    Workload("logistic", "logistic", np.float64, [(ROWS, COLS), (ROWS,)], logistic, (STEPS, 1, ROWS, COLS), data=centred),
    Workload("kmeans", "kmeans", np.float64, [(ROWS, COLS), (CENTRES, COLS)], kmeans, (STEPS, ROWS, COLS, CENTRES)),
])
