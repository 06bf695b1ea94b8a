"""Quantises a model in the three usual ways, with onnxruntime's own tools."""

import logging
from collections.abc import Callable
from pathlib import Path

import numpy as np
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_dynamic, quantize_static

Quantiser = Callable[[Path, Path], None]  # reads the first file, and writes the second


def dynamically(source: Path, target: Path) -> None:
    quantize_dynamic(source, target)


def statically(sample: Callable[[], dict[str, np.ndarray]]) -> Quantiser:
    class Samples(CalibrationDataReader):  # type: ignore[misc]
        left = 8

        def get_next(self) -> dict[str, np.ndarray] | None:
            self.left -= 1
            return sample() if self.left >= 0 else None

    # With the full range of weights, onnxruntime's sums overflow on AVX2, and the results could not be compared.
    return lambda source, target: quantize_static(
        source, target, Samples(), activation_type=QuantType.QUInt8, reduce_range=True, per_channel=True)


def in_blocks(source: Path, target: Path) -> None:
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    logging.disable(logging.INFO)  # it has a line for each node
    tool = MatMulNBitsQuantizer(str(source), accuracy_level=4, is_symmetric=True, block_size=32)
    tool.process()
    tool.model.save_model_to_file(str(target))
