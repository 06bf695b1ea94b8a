"""Draws docs/speed.svg from the tables of docs/speed.md, after replacing those for which it is given new output of bench/run.

A table follows a line such as <!-- table: suite -->. It needs only the standard library.
"""

import argparse
import re
from pathlib import Path
from statistics import geometric_mean

DOCS = Path(__file__).resolve().parent.parent / "docs"
MEAN = "geometric mean"
PANELS = {"models": "ONNX models, against onnxruntime", "quantised": "Quantised, against onnxruntime",
          "suite": "Kernels, against the fastest peer"}
PANEL_WIDTH, LABEL_WIDTH, BAR_WIDTH, LINE, TOP = 300, 125, 135, 16, 62

Rows = list[list[str]]


def cells(text: str) -> Rows:
    """Returns the rows of the Markdown tables in a text, headers included."""
    lines = [line for line in text.splitlines() if line.startswith("|") and "---" not in line]
    return [[cell.strip() for cell in line[1:-1].split("|")] for line in lines]


def find(page: str, name: str) -> re.Match[str]:
    """Group 1 of the match is the body of the table."""
    match = re.search(rf"<!-- table: {name} -->\n\n.*\n.*\n((?:\|.*\n)+)", page)
    if not match:
        raise SystemExit(f"speed.md has no table {name}")
    return match


def replace(page: str, name: str, rows: Rows, ratios: tuple[int, ...] = ()) -> str:
    """Adds a row with the means of the columns that hold ratios, if there are any."""
    if ratios:
        means = [f"**{geometric_mean(float(row[i]) for row in rows):.2f}**" if i in ratios else "" for i in range(len(rows[0]))]
        rows = [*rows, [MEAN, *means[1:]]]
    start, end = find(page, name).span(1)
    return page[:start] + "".join(f"| {' | '.join(row)} |\n".replace("|  ", "| ") for row in rows) + page[end:]


def with_models(page: str, one_core: Path, two_cores: Path) -> str:
    rows = [row for row in cells(one_core.read_text()) if row[0] != "Case"]
    on_two = {row[0]: row[3] for row in cells(two_cores.read_text())}
    for name, quantised in ("models", False), ("quantised", True):
        page = replace(page, name, [[*row[:4], on_two[row[0]]] for row in rows if ("_int" in row[0]) == quantised], (3, 4))
    return replace(page, "start", [[row[0], *row[4:]] for row in rows])


def with_suite(page: str, output: Path) -> str:
    header, *measured = cells(output.read_text())
    rows = []
    for name, ours, *theirs, ratio in measured:
        times = {peer: float(time) for peer, time in zip(header[2:-1], theirs, strict=True) if time}
        rows.append([name, ours, min(times, key=times.__getitem__), ratio, f"{times['go-loops'] / float(ours):.1f}"])
    return replace(page, "suite", rows, (3, 4))


def chart(page: str) -> str:
    """Draws a panel of bars for each table, all to one scale. The ratio is a table's fourth column."""
    panels = {title: {row[0]: float(row[3].strip("*")) for row in cells(find(page, name)[1])} for name, title in PANELS.items()}
    unit = BAR_WIDTH / max(max(ratios.values()) for ratios in panels.values())
    width, height = PANEL_WIDTH * len(panels), TOP + LINE * max(map(len, panels.values()))
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="11">',
             f'<rect width="{width}" height="{height}" fill="white"/>',
             '<text x="10" y="20" font-size="14">How many times as fast opcc is, on one core. The line marks equal speed.</text>']
    for i, (title, ratios) in enumerate(panels.items()):
        x = PANEL_WIDTH * i + LABEL_WIDTH
        parts.append(f'<text x="{PANEL_WIDTH * i + 10}" y="{TOP - 18}" font-size="12" font-weight="bold">{title}</text>')
        for j, (name, ratio) in enumerate(ratios.items()):
            y, colour = TOP + LINE * j, "#0b3954" if name == MEAN else "#5b9bd0" if ratio >= 1 else "#e0923f"
            parts.append(f'<text x="{x - 5}" y="{y}" text-anchor="end">{name}</text>'
                         f'<rect x="{x}" y="{y - 10}" width="{ratio * unit:.1f}" height="12" fill="{colour}"/>'
                         f'<text x="{x + max(ratio, 1) * unit + 4:.1f}" y="{y}">{ratio:.2f}</text>')
        parts.append(f'<path d="M{x + unit:.1f} {TOP - 13}v{LINE * len(ratios) + 2}" stroke="#333"/>')
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=Path, nargs=2, metavar=("ONE", "TWO"), help="bench/run onnx, on one and two cores")
    parser.add_argument("--suite", type=Path, metavar="FILE", help="bench/run suite")
    options = parser.parse_args()
    page = (DOCS / "speed.md").read_text(encoding="utf-8")
    if options.models:
        page = with_models(page, *options.models)
    if options.suite:
        page = with_suite(page, options.suite)
    (DOCS / "speed.svg").write_text(chart(page), encoding="utf-8")
    (DOCS / "speed.md").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
