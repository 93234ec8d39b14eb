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


def notices() -> dict[str, str]:
    """By file name: our licence with a list of the others, and then each of their texts once."""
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
    listed = "They hold these crates, whose notices are in the file crate-licences:\n\n"
    return {
        "copyright": "\n".join([Path("LICENSE").read_text(), C_LIBRARY, listed + "".join(crates)]),
        "crate-licences": "\n".join(texts),
    }
