"""Writes model.safetensors, a tiny BERT with random weights, and batch.safetensors, some inputs with PyTorch's outputs."""

import torch
from safetensors.torch import save_file
from transformers import BertConfig, BertModel


def main() -> None:
    torch.manual_seed(1)
    config = BertConfig(
        vocab_size=50,
        max_position_embeddings=20,
        hidden_size=24,
        num_attention_heads=3,
        intermediate_size=40,
        num_hidden_layers=3,
    )
    model = BertModel(config, add_pooling_layer=False).eval().requires_grad_(False)
    # A new model has zero biases and unit gains, which would hide a plan that forgot them.
    for name, weights in model.named_parameters():
        weights.normal_(1 if name.endswith("LayerNorm.weight") else 0, 0.25)

    lengths = torch.tensor([[19], [7], [1], [12]])
    mask = (torch.arange(19) < lengths).long()
    ids = torch.randint(1, config.vocab_size, mask.shape) * mask
    tokens = model(input_ids=ids, attention_mask=mask).last_hidden_state
    embeddings = (tokens * mask[..., None]).sum(1) / lengths

    save_file(model.state_dict(), "model.safetensors")
    save_file({"ids": ids, "mask": mask.float(), "embeddings": embeddings}, "batch.safetensors")


if __name__ == "__main__":
    main()
