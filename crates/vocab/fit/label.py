"""Count a corpus with ctok, for fit.py.

    python3 label.py CORPUS LABELS.jsonl

CORPUS holds UTF-8 files as KIND/SOURCE/FILE, where a source is a package or a project. A source
goes wholly to one set: `fit`, `margin` or `test`. Files to fit on are counted in short passages,
which gives many more equations for the same time. A stopped run goes on where it was.
"""

import hashlib
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import ctok  # type: ignore[import-untyped]

VERSIONS = {"claude": "4.8", "claude-3": "3.0"}
PASSAGE = re.compile(r"\S.{0,100}(?:.{0,200}?(?=\n)|.{0,60}?(?= ))?", re.DOTALL)


def digest(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], "big")


def set_of(source: str) -> str:
    share = digest(source) % 100
    return "fit" if share < 64 else "margin" if share < 76 else "test"


def passages(text: str) -> Iterator[str]:
    """Without white space at the ends, where ctok merges it with the message's frame."""
    return (match.group().rstrip() for match in PASSAGE.finditer(text))


def main() -> None:
    corpus, labels = (Path(argument) for argument in sys.argv[1:])
    labels.touch()
    with labels.open() as lines:
        done = {json.loads(line)["file"] for line in lines}
    frames = {name: ctok.token_count("a", version) - 1 for name, version in VERSIONS.items()}
    files = {str(path.relative_to(corpus)) for path in corpus.glob("*/*/*")}
    with labels.open("a") as out:
        for file in sorted(files - done, key=digest):
            kind, source, _ = file.split("/")
            text = (corpus / file).read_bytes().decode()
            texts = list(passages(text)) if set_of(source) == "fit" else [text]
            counts = {
                name: [ctok.token_count(part, version) - frames[name] for part in texts]
                for name, version in VERSIONS.items()
            }
            record = {"file": file, "kind": kind, "set": set_of(source), "texts": texts}
            print(json.dumps(record | {"counts": counts, "frames": frames}), file=out, flush=True)


if __name__ == "__main__":
    main()
