"""What the benchmark times."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent

Formula = Callable[..., Any]  # takes the array module (numpy, jax.numpy or torch), then the inputs


@dataclass(frozen=True)
class Workload:
    name: str
    func: str
    dtype: type
    shapes: list[tuple[int, ...]]
    formula: Formula
    sizes: tuple[int, ...] = ()  # the sizes that the generated function takes as arguments
    builtin: Formula | None = None  # PyTorch's own tuned operator for the job, where it has one
    scale: float = 1
    data: Callable[[], list[np.ndarray]] | None = None  # the inputs, if they are not random
    plan: Path | None = None  # if it is not the table's

    def inputs(self) -> list[np.ndarray]:
        if self.data:
            return self.data()
        rng = np.random.default_rng(1)
        return [(self.scale * rng.uniform(-1, 1.5, shape)).astype(self.dtype) for shape in self.shapes]

    def expected(self) -> np.ndarray:
        return np.asarray(self.formula(np, *(a.astype(np.float64) for a in self.inputs())))


@dataclass(frozen=True)
class Table:
    plan: Path
    peers: list[str]
    workloads: list[Workload]
