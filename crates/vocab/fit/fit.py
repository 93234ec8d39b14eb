"""Fit the weights of the Claude estimates, write them to ../weights, and print their errors.

    python3 fit.py LABELS.jsonl

The labels come from label.py. The features come from the crate itself, through measure.rs, and
so do the counts in the report.
"""

import json
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import lsqr

CRATE = Path(__file__).resolve().parent.parent
NAMES = ("claude", "claude-3")
# How strongly a weight is drawn to zero, which matters for rare features.
DAMPING = 0.5

Floats = NDArray[np.float64]


@dataclass
class File:
    file: str
    kind: str
    set: str
    texts: list[str]
    counts: dict[str, list[int]]
    frames: dict[str, int]


def measure(what: str, texts: list[str]) -> list[str]:
    command = ["cargo", "run", "--quiet", "--release", "--example", "measure", what]
    stdin = "".join(f"{text}\0" for text in texts).encode()
    done = subprocess.run(command, cwd=CRATE, input=stdin, stdout=subprocess.PIPE, check=True)
    return done.stdout.decode().splitlines()


def write_weights(name: str, array: str) -> None:
    header = "// Written by fit/fit.py: a weight for each feature in src/groups.rs.\n"
    (CRATE / "weights" / f"{name}.txt").write_text(f"{header}{array}\n")


def fit(files: list[File]) -> None:
    # The crate must build even when the number of features has changed.
    for name in NAMES:
        write_weights(name, "[0; FEATURES]")
    header, *lines = measure("features", [text for file in files for text in file.texts])
    unit, features = map(int, header.split())
    rows = [np.array(line.split(), dtype=np.int32) for line in lines]
    sizes = [len(row) for row in rows]
    places = (np.repeat(np.arange(len(rows)), sizes), np.concatenate(rows))
    matrix = sparse.csr_array((np.ones(sum(sizes)), places), shape=(len(rows), features))
    for name in NAMES:
        counts = np.array([count for file in files for count in file.counts[name]], dtype=float)
        weights = solve(matrix, counts, unit)
        numbers = " ".join(f"{int(weight)}," for weight in weights)
        write_weights(name, f"[\n{textwrap.fill(numbers, 100)}\n]")


def solve(matrix: sparse.csr_array, counts: Floats, unit: int) -> Floats:
    """Ridge regression, in whole numbers of 1/unit of a token."""
    # The variance of a passage's error grows with its count.
    scale = 1 / np.sqrt(counts + 10)
    scaled = sparse.csr_array(sparse.diags_array(scale) @ matrix)
    uses = np.asarray(matrix.sum(axis=0))
    weights = np.zeros(len(uses))
    # Rounding a common feature's weight would bias every count. So the commonest are rounded
    # first, and the others are fitted again to make up for it.
    is_free = uses > 0
    for least_uses, steps in ((20_000, 120), (1_000, 20), (0, 20)):
        free = np.flatnonzero(is_free)
        left = counts * scale - scaled @ np.where(is_free, 0, weights)
        weights[free] = ridge(scaled[:, free], left, weights[free], steps)
        is_settled = is_free & (uses > least_uses)
        weights[is_settled] = np.round(weights[is_settled] * unit) / unit
        is_free &= ~is_settled
    return np.round(weights * unit)


def ridge(matrix: sparse.csr_array, wanted: Floats, start: Floats, steps: int) -> Floats:
    damping = DAMPING * sparse.eye_array(matrix.shape[1])
    stacked = sparse.csr_array(sparse.vstack([matrix, damping]))
    # Columns of equal length make the solver converge in far fewer steps.
    lengths = np.sqrt(np.asarray(stacked.power(2).sum(axis=0)))
    padded = np.concatenate([wanted, np.zeros(matrix.shape[1])])
    levelled = stacked @ sparse.diags_array(1 / lengths)
    solution = lsqr(levelled, padded, iter_lim=steps, x0=start * lengths)[0]
    return np.asarray(solution / lengths, dtype=np.float64)


def report(name: str, title: str, files: list[File]) -> None:
    """Against ctok's whole count, with the few tokens that frame a message."""
    estimates = np.array(measure(name, [file.texts[0] for file in files]), dtype=float)
    counts = np.array([file.counts[name][0] + file.frames[name] for file in files], dtype=float)
    kinds = np.array([file.kind for file in files])
    print(f"\n{name}, {title}: error in %, and the margin that 99% of the files need")
    print(f"{'':10}{'files':>8}{'median':>8}{'95th':>8}{'bias':>8}{'margin':>8}")
    for kind in [*sorted(set(kinds)), "all"]:
        ratios = (estimates / counts)[(kinds == kind) | (kind == "all")]
        errors = 100 * (ratios - 1)
        figures = [*np.percentile(abs(errors), [50, 95]), errors.mean(), -np.percentile(errors, 1)]
        print(f"{kind:10}{len(errors):8}" + "".join(f"{figure:8.1f}" for figure in figures))


def main() -> None:
    with Path(sys.argv[1]).open() as lines:
        files = [File(**json.loads(line)) for line in lines]
    fit([file for file in files if file.set == "fit"])
    for name in NAMES:
        for held_out in ("margin", "test"):
            report(name, f"{held_out} set", [file for file in files if file.set == held_out])


if __name__ == "__main__":
    main()
