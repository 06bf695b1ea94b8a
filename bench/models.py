"""The models of examples/digits, and one large convolution, beside PyTorch."""

from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from workload import HERE, Formula, Table, Workload

DIGITS = HERE.parent / "examples/digits"


class MLP(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fc1, self.fc2 = nn.Linear(64, 128), nn.Linear(128, 10)

    def forward(self, x: Any) -> Any:
        return self.fc2(self.fc1(x).relu())


class CNN(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(1, 8, 3, padding=1), nn.BatchNorm2d(8)
        self.conv2, self.fc = nn.Conv2d(8, 16, 3, padding=1), nn.Linear(64, 10)

    def forward(self, x: Any) -> Any:
        x = functional.max_pool2d(self.bn1(self.conv1(x.view(-1, 1, 8, 8))).relu(), 2)
        return self.fc(functional.max_pool2d(self.conv2(x).relu(), 2).flatten(1))


class LSTM(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lstm, self.fc = nn.LSTM(8, 32, batch_first=True), nn.Linear(32, 10)

    def forward(self, x: Any) -> Any:
        return self.fc(self.lstm(x.view(-1, 8, 8))[0][:, -1])


def in_torch(run: Formula) -> Formula:
    def formula(xp: Any, *arrays: Any) -> Any:
        with torch.inference_mode():
            return run(*(arrays if xp is torch else (torch.from_numpy(a).float() for a in arrays)))

    return formula


def classifier(name: str, plan: str, model: Any, images: int) -> Workload:
    model.load_state_dict(torch.load(DIGITS / f"{name}.pt"))
    model.eval()
    return Workload(f"{name}-{images}", "classify", np.float32, [(images, 64)], in_torch(lambda x: model(x).softmax(1)),
                    data=lambda: [np.load(DIGITS / "digits_x.npy")[:images]], plan=DIGITS / plan)


def convolution(images: int) -> Workload:
    return Workload(f"convolution-{images}", "convolve", np.float32, [(images, 64, 56, 56), (64, 64, 3, 3)],
                    in_torch(lambda x, f: functional.conv2d(x, f, padding=1)))


MODELS = [("mlp", "digits.ir", MLP()), ("cnn", "cnn.ir", CNN()), ("lstm", "lstm.ir", LSTM())]

TABLE = Table(HERE / "plans/convolution.ir", ["torch"],
              [classifier(*model, images) for model in MODELS for images in (1, 1797)] + [convolution(1), convolution(8)])
