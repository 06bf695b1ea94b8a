"""Writes digits.onnx, the perceptron of mlp.npz as an ONNX model, and images.npy, one image of each digit."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


def main() -> None:
    nodes = [
        helper.make_node("Gemm", ["image", "fc1.weight", "fc1.bias"], ["sums"], "fc1", transB=1),
        helper.make_node("Relu", ["sums"], ["hidden"], "relu"),
        helper.make_node("Gemm", ["hidden", "fc2.weight", "fc2.bias"], ["logits"], "fc2", transB=1),
        helper.make_node("Softmax", ["logits"], ["probabilities"], "softmax"),
        helper.make_node("ArgMax", ["logits"], ["digit"], "argmax", axis=1, keepdims=0),
    ]
    inputs = [helper.make_tensor_value_info("image", TensorProto.FLOAT, ["batch", 64])]
    outputs = [
        helper.make_tensor_value_info("digit", TensorProto.INT64, ["batch"]),
        helper.make_tensor_value_info("probabilities", TensorProto.FLOAT, ["batch", 10]),
    ]
    weights = [numpy_helper.from_array(array, name) for name, array in np.load("mlp.npz").items()]
    graph = helper.make_graph(nodes, "digits", inputs, outputs, weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, "digits.onnx")
    np.save("images.npy", np.load("digits_x.npy")[10:20])  # these are 0 to 9, in order


if __name__ == "__main__":
    main()
