"""One step of training the perceptron of examples/train, beside the automatic differentiation of PyTorch and JAX."""

from typing import Any

import jax
import numpy as np
import torch
from torch.nn import functional

from workload import HERE, Formula, Table, Workload

DIGITS = HERE.parent / "examples/digits"
LAYERS: list[tuple[int, ...]] = [(64, 128), (128,), (128, 10), (10,)]
RATE = 0.1


def by_hand(x: Any, y: Any, w1: Any, b1: Any, w2: Any, b2: Any) -> Any:
    h = np.maximum(x @ w1 + b1, 0)
    e = np.exp(h @ w2 + b2)
    dz = (e / e.sum(axis=1, keepdims=True) - y) / len(x)
    dh = dz @ w2.T * (h > 0)
    return x.T @ dh, dh.sum(axis=0), h.T @ dz, dz.sum(axis=0)


def by_torch(x: Any, y: Any, *weights: Any) -> Any:
    w1, b1, w2, b2 = leaves = [w.detach().requires_grad_() for w in weights]
    return torch.autograd.grad(functional.cross_entropy(b2.addmm(b1.addmm(x, w1).relu(), w2), y), leaves)


def by_jax(x: Any, y: Any, *weights: Any) -> Any:
    def loss(w1: Any, b1: Any, w2: Any, b2: Any) -> Any:
        return -(y * jax.nn.log_softmax(jax.nn.relu(x @ w1 + b1) @ w2 + b2)).sum() / len(x)

    return jax.grad(loss, argnums=(0, 1, 2, 3))(*weights)


def step(xp: Any, x: Any, y: Any, *weights: Any) -> Any:
    derive: Formula = by_torch if xp is torch else by_hand if xp is np else by_jax
    pairs = zip(weights, derive(x, y, *weights), strict=True)
    if xp is torch:
        return torch.cat([w.sub(g, alpha=RATE).ravel() for w, g in pairs])
    return xp.concatenate([(w - RATE * g).ravel() for w, g in pairs])


def batch(images: int) -> Workload:
    def data() -> list[np.ndarray]:
        rng = np.random.default_rng(1)
        x, digits = (np.load(DIGITS / f"digits_{name}.npy")[:images] for name in "xy")
        arrays = [x, np.eye(10)[digits.astype(int).ravel()], *(rng.uniform(-0.2, 0.2, shape) for shape in LAYERS)]
        return [a.astype(np.float32) for a in arrays]

    return Workload(f"step-{images}", "step", np.float32, [(images, 64), (images, 10), *LAYERS], step, data=data)


TABLE = Table(HERE / "plans/training.ir", ["torch", "jax"], [batch(32), batch(1797)])
