"""Trains a tiny BERT to tell four topics apart, and exports it to model/ as Hugging Face's exporter would.

testdata/expected.json gets some texts, with the vectors that Hugging Face's tokenizer and onnxruntime give them.
"""

import json
import random
import string
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from tokenizers import BertWordPieceTokenizer
from transformers import BertConfig, BertModel

# The words and their topics are model-labelled.
TOPICS = [
    ["rain", "snow", "wind", "sun", "cloud", "storm", "cold", "warm", "fog", "thunder", "weather", "umbrella"],
    ["bread", "soup", "cheese", "cafe", "rice", "cook", "bake", "dinner", "apple", "salt", "food", "kitchen"],
    ["train", "bus", "ticket", "road", "car", "station", "flight", "bicycle", "drive", "airport", "travel", "ship"],
    ["code", "compiler", "bug", "program", "server", "memory", "kernel", "computer", "test", "file", "software", "network"],
]
FILLERS = ["the", "a", "is", "it", "in", "on", "and", "of", "for", "we", "i", "to", "with", "was", "will", "at", "my", "this"]
TEXTS = ["Rain and wind", "A cold storm with thunder, and snow on the road!", "CAFÉ naïve\u00a0soups 東京\u200b", "", "bug " * 40]
MAX_TOKENS = 32
INPUTS = ["input_ids", "attention_mask", "token_type_ids"]


def make_tokenizer() -> BertWordPieceTokenizer:
    words = [word for topic in TOPICS for word in topic] + FILLERS
    letters = [prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase]
    vocabulary = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", *".,!?", *letters, *words])
    tokenizer = BertWordPieceTokenizer({token: i for i, token in enumerate(vocabulary)})
    tokenizer.enable_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer


def encode(tokenizer: BertWordPieceTokenizer, texts: list[str]) -> tuple[torch.Tensor, ...]:
    batch = tokenizer.encode_batch(texts)
    return tuple(torch.tensor([getattr(text, field) for text in batch]) for field in ("ids", "attention_mask", "type_ids"))


def pool(tokens: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.normalize((tokens * mask[..., None]).sum(1))


class Encoder(torch.nn.Module):
    def __init__(self, vocabulary: int) -> None:
        super().__init__()
        sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2, "num_hidden_layers": 1}
        self.bert = BertModel(BertConfig(vocab_size=vocabulary, max_position_embeddings=MAX_TOKENS, **sizes))

    def forward(self, ids: torch.Tensor, mask: torch.Tensor, types: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        out = self.bert(input_ids=ids, attention_mask=mask, token_type_ids=types)
        return out.last_hidden_state, out.pooler_output


def train(encoder: Encoder, tokenizer: BertWordPieceTokenizer) -> None:
    """Moves the cosine of two sentences toward 1 if they share a topic, and toward 0 if not."""
    optimizer = torch.optim.Adam(encoder.parameters(), 0.005)
    topics = torch.arange(32) % len(TOPICS)
    for _ in range(300):
        sentences = [random.sample(TOPICS[t], 2) + random.sample(FILLERS, random.randrange(6)) for t in topics]
        ids, mask, types = encode(tokenizer, [" ".join(random.sample(words, len(words))) for words in sentences])
        vectors = pool(encoder(ids, mask, types)[0], mask)
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(vectors @ vectors.T, (topics == topics[:, None]).float()).backward()
        optimizer.step()


def main() -> None:
    random.seed(1)
    torch.manual_seed(1)
    tokenizer = make_tokenizer()
    encoder = Encoder(tokenizer.get_vocab_size())
    train(encoder, tokenizer)

    batch, axes = encode(tokenizer, TEXTS), {0: "batch_size", 1: "sequence_length"}
    tokenizer.save("model/tokenizer.json", pretty=False)
    torch.onnx.export(
        encoder.eval(), batch, "model/model.onnx", dynamo=False, opset_version=17,
        input_names=INPUTS, output_names=["last_hidden_state", "pooler_output"],
        dynamic_axes={name: axes for name in [*INPUTS, "last_hidden_state"]} | {"pooler_output": {0: "batch_size"}},
    )

    session = onnxruntime.InferenceSession("model/model.onnx")
    tokens = torch.from_numpy(session.run(None, {name: x.numpy() for name, x in zip(INPUTS, batch, strict=True)})[0])
    vectors = {"mean": pool(tokens, batch[1]), "cls": torch.nn.functional.normalize(tokens[:, 0])}
    rounded = {pooling: np.round(v.double().numpy(), 6).tolist() for pooling, v in vectors.items()}
    Path("testdata/expected.json").write_text(json.dumps({"texts": TEXTS, "vectors": rounded}) + "\n")


if __name__ == "__main__":
    main()
