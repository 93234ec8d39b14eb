"""The licences of all that is linked into the packages' programs."""

import json
import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path

C_LIBRARY = """\
The programs are linked statically with the GNU C Library, which is under the
GNU Lesser General Public License, version 2.1 or later. On Debian that is in
/usr/share/common-licenses/LGPL-2.1. To link them with another copy of that
library, run `make dist` in their source.
"""
IS_NOTICE = re.compile("licen[cs]e|copying|notice", re.IGNORECASE)


def cargo(*words: str) -> str:
    command = [os.environ.get("CARGO", "cargo"), *words, "--locked"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def notices() -> str:
    """Ours, then each crate's name and licence, then each text once with the crates that have it."""
    tree = cargo("tree", "-p", "ctxpipe", "-e", "normal,no-proc-macro", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = cargo("metadata", "--format-version=1", "--filter-platform=host-tuple")
    crates: list[str] = []
    holders: dict[str, list[str]] = defaultdict(list)
    for package in json.loads(metadata)["packages"]:
        if package["source"] and (package["name"], f"v{package['version']}") in linked:
            crates.append(f"{package['name']} {package['version']}: {package['license']}\n")
            for path in sorted(Path(package["manifest_path"]).parent.iterdir()):
                if path.is_file() and IS_NOTICE.match(path.name):
                    holders[path.read_text(errors="replace").strip()].append(package["name"])
    texts = (f"==== {', '.join(names)}\n\n{text}\n" for text, names in holders.items())
    listed = "They also hold these crates:\n\n" + "".join(crates)
    return "\n".join([Path("LICENSE").read_text(), C_LIBRARY, listed, *texts])
