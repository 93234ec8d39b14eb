"""Makes the archive, the .deb and the wheel. `make dist` runs this from the project's root.

Usage: build.py BUILT_DIR OUT_DIR 'PROGRAM...' 'ALIAS...'
"""

import base64
import email.utils
import gzip
import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path

from notices import notices

MANIFEST = tomllib.loads(Path("Cargo.toml").read_text())
VERSION: str = MANIFEST["workspace"]["package"]["version"]
SUMMARY: str = MANIFEST["package"]["description"]
ABOUT = """\
They choose the code that matters to a question, shrink logs and data, hand
it all to an agent at any size, and bring the files in its reply back.
These programs are statically linked, and need no network and no model.
"""
# Debian wants an address, and the project has none.
MAINTAINER = os.environ.get("MAINTAINER", "The ctxpipe authors <authors@ctxpipe.invalid>")


@dataclass
class Contents:
    built: Path
    programs: list[str]
    # The tools that are other names for `ctxpipe`.
    aliases: list[str]
    notices: dict[str, str]

    def write_notices(self, into: Path) -> None:
        for name, text in self.notices.items():
            write(into / name, text)


def run(*words: str | Path) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def write(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def files_in(root: Path) -> list[Path]:
    return sorted(path for path in root.rglob("*") if path.is_file() and not path.is_symlink())


def size_of(root: Path) -> int:
    return sum(path.stat().st_size for path in files_in(root))


def place(contents: Contents, names: list[str], bin_dir: Path, prefix: Path, *settings: str) -> None:
    """Places the programs called `names`, and the pages and completions."""
    bin_dir.mkdir(parents=True)
    for name in names:
        shutil.copy(contents.built / name, bin_dir)
        (bin_dir / name).chmod(0o755)
    run("make", "-s", "install-manual", "DESTDIR=", f"PREFIX={prefix}", *settings)


def place_with_links(contents: Contents, prefix: Path, name: str, *settings: str) -> None:
    place(contents, contents.programs, prefix / "bin", prefix, *settings)
    for program in contents.aliases:
        (prefix / "bin" / program).symlink_to("ctxpipe")
    contents.write_notices(prefix / "share/doc" / name)


def archive(contents: Contents, stage: Path, out: Path) -> Path:
    def owned_by_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "root", "root"
        return entry

    name = f"ctxpipe-{VERSION}-{platform.machine()}-linux"
    place_with_links(contents, stage, "ctxpipe")
    path = out / f"{name}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=6) as tar:
        tar.add(stage, name, filter=owned_by_root)
    return path


def deb(contents: Contents, stage: Path, out: Path) -> Path:
    name = "ctxpipe-static"  # as Debian names every package that is linked this way
    share = stage / "usr/share"
    place_with_links(contents, stage / "usr", name, f"ZSHDIR={share}/zsh/vendor-completions")
    run("gzip", "-9n", *files_in(share / "man"), share / "doc" / name / "crate-licences")
    signed = f" -- {MAINTAINER}  {email.utils.formatdate(localtime=True)}"
    changes = f"{name} ({VERSION}) unstable; urgency=medium\n\n  * Version {VERSION}.\n\n{signed}\n"
    write(share / "doc" / name / "changelog.gz", gzip.compress(changes.encode(), mtime=0))
    architecture = run("dpkg", "--print-architecture")
    fields = {
        "Package": name,
        "Version": VERSION,
        "Architecture": architecture,
        "Maintainer": MAINTAINER,
        "Installed-Size": str(size_of(stage) // 1024),
        "Suggests": "git, fuse3",
        "Section": "utils",
        "Priority": "optional",
        "Description": "\n ".join([SUMMARY, *ABOUT.splitlines()]),
    }
    write(stage / "DEBIAN/control", "".join(f"{key}: {value}\n" for key, value in fields.items()))
    path = out / f"{name}_{VERSION}_{architecture}.deb"
    run("dpkg-deb", "--root-owner-group", "-z1", "--build", stage, path)
    return path


def wheel(contents: Contents, stage: Path, out: Path) -> Path:
    name = f"ctxpipe-{VERSION}"
    scripts, info = stage / f"{name}.data/scripts", stage / f"{name}.dist-info"
    # A wheel can hold no symbolic link.
    place(contents, contents.programs + contents.aliases, scripts, stage / f"{name}.data/data")

    # A static program needs nothing of either C library.
    systems = [f"{libc}_{platform.machine()}" for libc in ("manylinux_2_17", "musllinux_1_1")]
    tags = "".join(f"Tag: py3-none-{system}\n" for system in systems)
    write(info / "WHEEL", f"Wheel-Version: 1.0\nGenerator: ctxpipe\nRoot-Is-Purelib: false\n{tags}")
    head = f"Metadata-Version: 2.1\nName: ctxpipe\nVersion: {VERSION}\nSummary: {SUMMARY}\n"
    write(info / "METADATA", f"{head}License: MIT\n\n{ABOUT}")
    contents.write_notices(info / "licenses")

    def record(file: Path) -> str:
        digest = base64.urlsafe_b64encode(hashlib.sha256(file.read_bytes()).digest()).rstrip(b"=")
        return f"{file.relative_to(stage)},sha256={digest.decode()},{file.stat().st_size}\n"

    write(info / "RECORD", "".join(map(record, files_in(stage))) + f"{info.name}/RECORD,,\n")
    path = out / f"{name}-py3-none-{'.'.join(systems)}.whl"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
        for file in files_in(stage):
            packed.write(file, file.relative_to(stage))
    return path


def main(built: str, out: str, programs: str, aliases: str) -> None:
    os.umask(0o022)
    contents = Contents(Path(built), programs.split(), aliases.split(), notices())
    Path(out).mkdir(parents=True, exist_ok=True)
    for make in (archive, deb, wheel):
        with tempfile.TemporaryDirectory() as scratch:
            stage = Path(scratch, "stage")
            path = make(contents, stage, Path(out))
            print(f"{path}: {path.stat().st_size / 1e6:.0f} MB, {size_of(stage) / 1e6:.0f} installed")


if __name__ == "__main__":
    main(*sys.argv[1:])
