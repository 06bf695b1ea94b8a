"""Trains a tiny convolutional network to name a shape and its colour, and exports it as one exports torchvision's models.

It also draws two images, and writes the probabilities that torchvision's preprocessing and onnxruntime give them.
"""

import json
import random
from pathlib import Path

import onnxruntime
import torch
from PIL import Image, ImageDraw
from torch import nn
from torchvision import transforms

COLOURS = {"red": (210, 40, 40), "green": (40, 170, 60), "blue": (40, 70, 210)}
CORNERS = {"triangle": 3, "square": 4, "circle": 60}
LABELS = [f"{colour} {shape}" for colour in COLOURS for shape in CORNERS]
SIDE = 28
preprocess = transforms.Compose([
    transforms.Resize(SIDE * 256 // 224), transforms.CenterCrop(SIDE), transforms.ToTensor(),
    transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
])


def draw(label: str, width: int, height: int) -> Image.Image:
    colour, shape = label.split()
    image = Image.new("RGB", (width, height), tuple(random.randint(200, 255) for _ in range(3)))
    side = min(width, height)
    x, y = (size / 2 + side * random.uniform(-0.1, 0.1) for size in (width, height))
    fill = tuple(value + random.randint(-40, 40) for value in COLOURS[colour])
    circle = (x, y, side * random.uniform(0.22, 0.36))
    ImageDraw.Draw(image).regular_polygon(circle, CORNERS[shape], random.uniform(-15, 15), fill)
    return image


def block(channels: int, filters: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(channels, filters, 3, padding=1), nn.BatchNorm2d(filters), nn.ReLU(), nn.MaxPool2d(2))


def train() -> nn.Module:
    net = nn.Sequential(block(3, 8), block(8, 16), block(16, 16), nn.Flatten(), nn.Linear(16 * 3 * 3, len(LABELS)))
    classes = torch.arange(1800) % len(LABELS)
    images = torch.stack([preprocess(draw(LABELS[c], 64, 64)) for c in classes])
    optimizer = torch.optim.Adam(net.parameters(), 0.003)
    for batch in torch.randint(len(classes), (400, 32)):
        optimizer.zero_grad()
        nn.functional.cross_entropy(net(images[batch]), classes[batch], label_smoothing=0.05).backward()
        optimizer.step()
    return net.eval()


def main() -> None:
    random.seed(1)
    torch.manual_seed(1)
    torch.onnx.export(
        train(), (torch.zeros(1, 3, SIDE, SIDE),), "model.onnx", dynamo=False, opset_version=17,
        input_names=["image"], output_names=["logits"], dynamic_axes={"image": {0: "batch"}, "logits": {0: "batch"}},
    )
    Path("labels.txt").write_text("\n".join(LABELS) + "\n")

    draw("red circle", 160, 120).save("circle.jpg")
    draw("blue triangle", 90, 131).save("triangle.png")
    session, expected = onnxruntime.InferenceSession("model.onnx"), {}
    for name in ("circle.jpg", "triangle.png"):
        logits = session.run(None, {"image": preprocess(Image.open(name))[None].numpy()})[0]
        expected[name] = [round(p, 6) for p in torch.from_numpy(logits[0]).softmax(0).tolist()]
    Path("testdata/expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main()
