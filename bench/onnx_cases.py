"""The cases of the table onnx, and where they are kept."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

from workload import HERE

# By model and by label, the sizes from which onnx_models.py makes the inputs.
CASES: dict[str, dict[str, tuple[int, ...]]] = {
    "minilm": {"1x16": (1, 16), "1x128": (1, 128), "8x128": (8, 128)},
    "distilbert": {"1x384": (1, 384)},
    "gpt2": {"prompt": (128, 0), "token": (1, 128)},
    "vit": {"1": (1,)},
    "whisper": {"encoder": (1,)},
    "resnet50": {"1": (1,)},
    "mobilenet": {"1": (1,)},
    "lstm": {"1": (1,), "100": (100,)},
    "trees": {"1": (1,), "10000": (10_000,)},
    "minilm_int8": {"1x16": (1, 16), "1x128": (1, 128), "8x128": (8, 128)},
    "gpt2_int8": {"prompt": (128, 0), "token": (1, 128)},
    "resnet50_int8": {"1": (1,)},
    "smollm_int4": {"prompt": (128, 0), "token": (1, 128)},
}


def select(names: list[str], only: str) -> list[str]:
    if unknown := [name for name in only.split(",") if only and name not in names]:
        sys.exit(f"there is no case {', '.join(unknown)}; there are: {', '.join(names)}")
    return only.split(",") if only else names


def ready(folder: Path, only: str) -> list[Path]:
    names = sorted(model.parent.name for model in folder.glob("*/model.onnx"))
    if not names:
        sys.exit(f"no folder in {folder} holds a model.onnx")
    return [folder.resolve() / name for name in select(names, only)]


def built(only: str) -> list[Path]:
    """Builds a model unless the cache has it from the same sources."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "opcc-bench-models"
    folder.mkdir(parents=True, exist_ok=True)
    models = {f"{model}-{label}": model for model, labels in CASES.items() for label in labels}
    names = select(list(models), only)
    builder = HERE / "onnx_models.py"
    for model in dict.fromkeys(models[name] for name in names):
        stamp = folder / f"{model}.stamp"
        digest = hashlib.sha256(builder.read_bytes() + (HERE / "onnx_quantise.py").read_bytes() + repr(CASES[model]).encode()).hexdigest()
        if not stamp.exists() or stamp.read_text() != digest:
            print(f"building {model} in {folder}", file=sys.stderr)
            stamp.unlink(missing_ok=True)
            subprocess.run([sys.executable, "-W", "ignore", builder, folder, model], stdout=sys.stderr, check=True)
            stamp.write_text(digest)
    return [folder / name for name in names]
