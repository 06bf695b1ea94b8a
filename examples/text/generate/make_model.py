"""Teaches a tiny Llama a few sentences by heart, and exports it to model/ with the names that Hugging Face's exporter gives."""

import json
from pathlib import Path

import onnx
import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import DynamicCache, LlamaConfig, LlamaForCausalLM

SENTENCES = [
    "The compiler reads a model and fuses its operators into a few kernels.",
    "A cache of keys and values spares the model from reading the text again.",
    "Each new token goes back into the model, until the model says that the text ends.",
    "Crème brûlée costs 5 €.",
]
END = "<|endoftext|>"
LAYERS, HEADS, WIDTH, MAX_TOKENS = 2, 1, 8, 96  # the heads and their width are those of the cache
CACHE = [f"{layer}.{kind}" for layer in range(LAYERS) for kind in ("key", "value")]


class Step(torch.nn.Module):
    """Takes the cache as a list of tensors, and returns the logits and the longer cache."""

    def __init__(self, net: LlamaForCausalLM) -> None:
        super().__init__()
        self.net = net

    def forward(self, ids: torch.Tensor, mask: torch.Tensor, positions: torch.Tensor, *past: torch.Tensor) -> list[torch.Tensor]:
        cache = DynamicCache()
        for layer in range(LAYERS):
            cache.update(past[2 * layer], past[2 * layer + 1], layer)
        logits = self.net(input_ids=ids, attention_mask=mask, position_ids=positions, past_key_values=cache).logits
        return [logits, *(x for layer in cache.layers for x in (layer.keys, layer.values))]


def train(net: LlamaForCausalLM, sentences: list[list[int]]) -> None:
    labels = torch.nn.utils.rnn.pad_sequence([torch.tensor(ids) for ids in sentences], batch_first=True, padding_value=-100)
    optimizer = torch.optim.Adam(net.parameters(), 0.005)
    for _ in range(600):
        optimizer.zero_grad()
        net(input_ids=labels.clamp(min=0), labels=labels).loss.backward()
        optimizer.step()


def export(net: LlamaForCausalLM, path: str) -> None:
    past, present = [f"past_key_values.{name}" for name in CACHE], [f"present.{name}" for name in CACHE]
    axes = {name: {0: "batch_size", 1: "sequence_length"} for name in ("input_ids", "position_ids", "logits")}
    axes |= {"attention_mask": {0: "batch_size", 1: "total_sequence_length"}}
    axes |= {name: {0: "batch_size", 2: "past_sequence_length"} for name in past}
    axes |= {name: {0: "batch_size", 2: "total_sequence_length"} for name in present}
    ids, mask, positions = torch.ones(2, 3).long(), torch.ones(2, 8).long(), torch.arange(5, 8).repeat(2, 1)
    torch.onnx.export(
        Step(net).eval(), (ids, mask, positions, *(torch.randn(2, HEADS, 5, WIDTH) for _ in past)), path,
        input_names=["input_ids", "attention_mask", "position_ids", *past], output_names=["logits", *present], dynamic_axes=axes,
        dynamo=False, opset_version=17, do_constant_folding=False,  # folding would store the tied embedding twice
    )


def shorten_names(path: str) -> None:
    """The exporter's names would be half of the file."""
    model = onnx.load(path)
    outputs = {output.name for output in model.graph.output}
    inner = [name for node in model.graph.node for name in node.output if name not in outputs]
    short = {name: str(i) for i, name in enumerate(inner)}
    for node in model.graph.node:
        node.name = ""
        node.input[:] = [short.get(name, name) for name in node.input]
        node.output[:] = [short.get(name, name) for name in node.output]
    onnx.save(model, path)


def main() -> None:
    torch.manual_seed(1)
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(SENTENCES, vocab_size=290, special_tokens=[END], show_progress=False)
    tokenizer.save("model/tokenizer.json", pretty=False)
    config = {"eos_token_id": tokenizer.token_to_id(END), "max_position_embeddings": MAX_TOKENS}
    Path("model/config.json").write_text(json.dumps(config) + "\n")

    net = LlamaForCausalLM(LlamaConfig(
        vocab_size=tokenizer.get_vocab_size(), hidden_size=2 * WIDTH, intermediate_size=32, num_hidden_layers=LAYERS,
        num_attention_heads=2, num_key_value_heads=HEADS, tie_word_embeddings=True, **config,
    ))
    train(net, [tokenizer.encode(sentence + END).ids for sentence in SENTENCES])
    export(net, "model/model.onnx")
    shorten_names("model/model.onnx")


if __name__ == "__main__":
    main()
