"""Say how much of their budgets real packs use, by ctok's count.

    python3 packs.py BUDGET[,BUDGET]... DIRECTORY...

Each directory is packed by the `ctx-pack` on PATH, once for each estimate, in a format and with one
of the budgets, as its name decides. A directory that fits whole is passed over.
"""

import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import ctok  # type: ignore[import-untyped]

from label import VERSIONS, digest

FORMATS = ("sections", "xml", "markdown", "plain", "json")
# The estimate may fill 93%. A pack ends further below that when no file that is left fits the rest.
FULL = 0.92


@dataclass
class Shares:
    """Of the budget."""

    estimated: float
    counted: float


def measure(directory: Path, encoding: str, budgets: list[int]) -> Shares | None:
    seed = digest(directory.name)
    budget, form = budgets[seed % len(budgets)], FORMATS[seed % len(FORMATS)]
    command = ["ctx-pack", ".", "--budget", str(budget), "--format", form, "--encoding", encoding]
    pack = subprocess.run(command, cwd=directory, capture_output=True, check=True)
    if b"budget" not in pack.stderr:
        return None
    estimate = subprocess.check_output(["ctx-tokens", "--encoding", encoding], input=pack.stdout)
    tokens: int = ctok.token_count(pack.stdout.decode(errors="replace"), VERSIONS[encoding])
    print(encoding, directory, form, budget, int(estimate), tokens, file=sys.stderr)
    return Shares(int(estimate) / budget, tokens / budget)


def report(title: str, shares: list[float]) -> None:
    if shares:
        print(
            f"{title}: {len(shares)} packs, {sum(share <= 1 for share in shares)} within budget,"
            f" {sum(share >= 0.88 for share in shares)} use 88%; least {min(shares):.1%},"
            f" median {statistics.median(shares):.1%}, most {max(shares):.1%}"
        )


def main() -> None:
    budgets = [int(budget) for budget in sys.argv[1].split(",")]
    for encoding in VERSIONS:
        found = (measure(Path(directory), encoding, budgets) for directory in sys.argv[2:])
        packs = [pack for pack in found if pack is not None]
        report(f"{encoding}, all", [pack.counted for pack in packs])
        report(f"{encoding}, full", [pack.counted for pack in packs if pack.estimated >= FULL])


if __name__ == "__main__":
    main()
