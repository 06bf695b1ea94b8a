"""Builds a model for the table onnx, with random weights: onnx_models.py FOLDER NAME

It writes FOLDER/NAME.onnx, and beside it a folder for each case, with a link model.onnx and INPUT.npy for each input.
"""

import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from onnx_cases import CASES
from onnx_quantise import Quantiser, dynamically, in_blocks, statically

Arrays = dict[str, np.ndarray]
Builder = Callable[[Path], Callable[..., Arrays]]  # writes a model, and returns what makes its inputs from a case's sizes


class Call(nn.Module):
    """Gives a network the plain arguments and results that an export needs."""

    def __init__(self, net: nn.Module, call: Callable[..., Any]) -> None:
        super().__init__()
        self.net, self.call = net, call

    def forward(self, *args: Any) -> Any:
        return self.call(*args)


def export(net: nn.Module, path: Path, example: Arrays, dynamic: dict[str, dict[int, str]], dynamo: bool = False) -> None:
    """PyTorch has two exporters, which spell the same layers differently."""
    args = tuple(map(torch.from_numpy, example.values()))
    options: dict[str, Any] = {"dynamic_axes": dynamic, "opset_version": 17}
    if dynamo:
        shapes = tuple(dict.fromkeys(dynamic.get(name, {}), torch.export.Dim.DYNAMIC) for name in example)
        options = {"dynamic_shapes": {"args": shapes}, "external_data": False, "verbose": False}
    with torch.no_grad():
        torch.onnx.export(net.eval(), args, path, input_names=list(example), dynamo=dynamo, **options)


def noise(*shape: int) -> np.ndarray:
    return torch.randn(shape).numpy()


def sentences(batch: int, length: int) -> Arrays:
    """All but the first are padded."""
    mask = np.arange(length) < np.linspace(length, length // 2, batch)[:, None]
    return {"input_ids": torch.randint(1000, (batch, length)).numpy() * mask, "attention_mask": mask.astype(np.int64)}


def text_encoder(net: Any, path: Path, dynamo: bool) -> Callable[..., Arrays]:
    example = sentences(2, 12)
    call = Call(net, lambda ids, mask: net(input_ids=ids, attention_mask=mask).last_hidden_state)
    export(call, path, example, {name: {0: "batch", 1: "length"} for name in example}, dynamo)
    return sentences


def minilm(path: Path) -> Callable[..., Arrays]:
    from transformers import BertConfig, BertModel

    config = BertConfig(num_hidden_layers=6, hidden_size=384, intermediate_size=4 * 384)
    return text_encoder(BertModel(config, add_pooling_layer=False), path, dynamo=False)


def distilbert(path: Path) -> Callable[..., Arrays]:
    from transformers import DistilBertConfig, DistilBertModel

    return text_encoder(DistilBertModel(DistilBertConfig()), path, dynamo=True)


def text_decoder(net: Any, path: Path, cached_heads: int) -> Callable[..., Arrays]:
    from transformers import DynamicCache

    depth, head_size = net.config.num_hidden_layers, net.config.hidden_size // net.config.num_attention_heads
    past = [f"{part}{layer}" for layer in range(depth) for part in ("keys", "values")]

    def step(ids: Any, mask: Any, positions: Any, *cached: Any) -> tuple[Any, ...]:
        cache = DynamicCache()
        for layer in range(depth):
            cache.update(cached[2 * layer], cached[2 * layer + 1], layer)
        logits = net(input_ids=ids, attention_mask=mask, position_ids=positions, past_key_values=cache).logits
        layers: list[Any] = cache.layers
        return logits, *(part for layer in layers for part in (layer.keys, layer.values))

    def inputs(new: int, old: int) -> Arrays:
        text = {"input_ids": sentences(1, new)["input_ids"], "attention_mask": np.ones((1, old + new), np.int64),
                "position_ids": old + np.arange(new)[None]}
        return text | {name: noise(1, cached_heads, old, head_size) for name in past}

    dynamic = {"input_ids": {1: "new"}, "attention_mask": {1: "all"}, "position_ids": {1: "new"}}
    export(Call(net, step), path, inputs(3, 5), dynamic | {name: {2: "old"} for name in past})
    return inputs


def gpt2(path: Path) -> Callable[..., Arrays]:
    from transformers import GPT2Config, GPT2LMHeadModel

    return text_decoder(GPT2LMHeadModel(GPT2Config()), path, cached_heads=12)


def smollm(path: Path) -> Callable[..., Arrays]:
    """A Llama of SmolLM's 135 million weights."""
    from transformers import LlamaConfig, LlamaForCausalLM

    config = LlamaConfig(vocab_size=49152, num_hidden_layers=30, hidden_size=576, intermediate_size=1536,
                         num_attention_heads=9, num_key_value_heads=3)
    return text_decoder(LlamaForCausalLM(config), path, cached_heads=3)


def images(batch: int) -> Arrays:
    return {"images": noise(batch, 3, 224, 224)}


def vit(path: Path) -> Callable[..., Arrays]:
    from transformers import ViTConfig, ViTModel

    net = ViTModel(ViTConfig(num_attention_heads=6, hidden_size=384, intermediate_size=4 * 384))
    export(Call(net, lambda x: net(pixel_values=x).pooler_output), path, images(2), {"images": {0: "batch"}})
    return images


def whisper(path: Path) -> Callable[..., Arrays]:
    from transformers import WhisperConfig
    from transformers.models.whisper.modeling_whisper import WhisperEncoder

    def spectrograms(batch: int) -> Arrays:
        return {"spectrograms": noise(batch, 80, 3000)}

    net = WhisperEncoder(WhisperConfig())
    export(Call(net, lambda x: net(x).last_hidden_state), path, spectrograms(1), {"spectrograms": {0: "batch"}})
    return spectrograms


def convolutional(name: str, dynamo: bool) -> Builder:
    def build(path: Path) -> Callable[..., Arrays]:
        from torchvision.models import get_model

        net = get_model(name, weights=None)
        # Without statistics of their own, the activations would vanish or blow up from layer to layer.
        torch.optim.swa_utils.update_bn([torch.from_numpy(images(4)["images"])], net)
        export(Call(net, net.forward), path, images(2), {"images": {0: "batch"}}, dynamo)
        return images

    return build


def lstm(path: Path) -> Callable[..., Arrays]:
    layers, width = 2, 128
    net = nn.LSTM(width, width, layers)

    def run(frames: Any, hidden: Any, cell: Any) -> tuple[Any, ...]:
        result, state = net(frames, (hidden, cell))
        return result, *state

    def inputs(steps: int) -> Arrays:
        return {"frames": noise(steps, 1, width), "hidden": noise(layers, 1, width), "cell": noise(layers, 1, width)}

    export(Call(net, run), path, inputs(3), {"frames": {0: "steps"}})
    return inputs


def trees(path: Path) -> Callable[..., Arrays]:
    from skl2onnx import to_onnx
    from sklearn.datasets import make_friedman1
    from sklearn.ensemble import GradientBoostingRegressor

    features = 30
    x, y = make_friedman1(4000, features, noise=1, random_state=1)
    boosted = GradientBoostingRegressor(n_estimators=200, max_depth=6, max_features="sqrt", random_state=1).fit(x, y)
    path.write_bytes(to_onnx(boosted, x[:1].astype(np.float32)).SerializeToString())
    return lambda rows: {"X": torch.rand(rows, features).numpy()}


def quantised(whole: Builder, quantise: Quantiser) -> Builder:
    def build(path: Path) -> Callable[..., Arrays]:
        with tempfile.TemporaryDirectory(dir=path.parent) as tmp:
            inputs = whole(Path(tmp) / path.name)
            quantise(Path(tmp) / path.name, path)
        return inputs

    return build


BUILDERS: dict[str, Builder] = {
    "minilm": minilm, "distilbert": distilbert, "gpt2": gpt2, "vit": vit, "whisper": whisper, "lstm": lstm, "trees": trees,
    "resnet50": convolutional("resnet50", dynamo=False), "mobilenet": convolutional("mobilenet_v3_large", dynamo=True),
}
BUILDERS |= {
    "minilm_int8": quantised(minilm, dynamically), "gpt2_int8": quantised(gpt2, dynamically), "smollm_int4": quantised(smollm, in_blocks),
    "resnet50_int8": quantised(BUILDERS["resnet50"], statically(lambda: images(1))),
}


def build(folder: Path, name: str) -> None:
    torch.manual_seed(1)
    inputs = BUILDERS[name](folder / f"{name}.onnx")
    for label, sizes in CASES[name].items():
        case = folder / f"{name}-{label}"
        shutil.rmtree(case, ignore_errors=True)
        case.mkdir()
        (case / "model.onnx").symlink_to(f"../{name}.onnx")
        for key, array in inputs(*sizes).items():
            np.save(case / f"{key}.npy", array)


if __name__ == "__main__":
    build(Path(sys.argv[1]), sys.argv[2])
