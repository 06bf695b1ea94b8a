"""Matrix products beside OpenBLAS (through NumPy) and PyTorch."""

import numpy as np

from workload import HERE, Table, Workload


def products(dtype: type, bits: int) -> list[Workload]:
    def plain(name: str, m: int, k: int, n: int) -> Workload:
        return Workload(f"f{bits}-{name}", f"plain{bits}", dtype, [(m, k), (k, n)], lambda xp, a, b: a @ b, (m, k, n))

    def left(name: str, m: int, k: int, n: int) -> Workload:
        return Workload(f"f{bits}-{name}", f"left{bits}", dtype, [(k, m), (k, n)], lambda xp, a, b: a.T @ b, (k, m, n))

    return [
        *(plain(str(n), n, n, n) for n in (64, 128, 256, 512, 1024, 2048)),
        plain("tall", 20000, 64, 48),
        plain("wide", 48, 64, 20000),
        plain("deep", 48, 20000, 64),
        plain("row", 1, 2000, 2000),
        plain("column", 2000, 2000, 1),
        left("tA-B", 1000, 1000, 1000),
        Workload(f"f{bits}-A-tB", f"right{bits}", dtype, [(1000, 1000)] * 2, lambda xp, a, b: a @ b.T, (1000,) * 3),
        Workload(f"f{bits}-tX-X", f"gram{bits}", dtype, [(20000, 100)], lambda xp, x: x.T @ x, (20000, 100)),
    ]


TABLE = Table(HERE / "plans/products.ir", ["numpy", "torch"], products(np.float32, 32) + products(np.float64, 64))
