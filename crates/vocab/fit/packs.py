"""Say how much of their budgets real packs use, by ctok's count.

    python3 packs.py DIRECTORY...

Each directory is packed by the `ctx-pack` on PATH, once for each estimate, in a format and with a
budget that its name decides. A directory that fits whole is no full pack, and is passed over.
"""

import statistics
import subprocess
import sys
from pathlib import Path

import ctok  # type: ignore[import-untyped]

from label import VERSIONS, digest

FORMATS = ("sections", "xml", "markdown", "plain", "json")
BUDGETS = (2_000, 4_000, 8_000, 16_000)


def share_used(directory: Path, encoding: str) -> float | None:
    seed = digest(directory.name)
    budget, form = BUDGETS[seed % len(BUDGETS)], FORMATS[seed % len(FORMATS)]
    flags = ["--budget", str(budget), "--format", form, "--encoding", encoding]
    done = subprocess.run(["ctx-pack", ".", *flags], cwd=directory, capture_output=True, check=True)
    if b"budget" not in done.stderr:
        return None
    tokens: int = ctok.token_count(done.stdout.decode(errors="replace"), VERSIONS[encoding])
    print(f"{encoding} {directory} {form}: {tokens} of {budget}", file=sys.stderr)
    return tokens / budget


def main() -> None:
    for encoding in VERSIONS:
        found = (share_used(Path(directory), encoding) for directory in sys.argv[1:])
        shares = [share for share in found if share is not None]
        print(
            f"{encoding}: {len(shares)} packs, {sum(share <= 1 for share in shares)} within budget,"
            f" {sum(share >= 0.88 for share in shares)} at least 88% full;"
            f" least {min(shares):.1%}, median {statistics.median(shares):.1%},"
            f" most {max(shares):.1%}"
        )


if __name__ == "__main__":
    main()
