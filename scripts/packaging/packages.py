"""Wraps built binaries as archives, wheels, .mcpb bundles and one npm package. None downloads anything.

Usage: packages.py FOLDER PLATFORM=BINARY...

The archives' paths go to stdout, and those of the packages to stderr.
"""

from __future__ import annotations

import base64
import hashlib
import io
import json
import re
import sys
import tarfile
import time
import zipfile
from pathlib import Path
from typing import NamedTuple

NAME = "browser-mcp"
ROOT = Path(__file__).resolve().parents[2]


def from_cargo(key: str) -> str:
    return re.findall(rf'^{key} = "(.*)"', (ROOT / "Cargo.toml").read_text("utf-8"), re.M)[0]


VERSION, DESCRIPTION, LICENSE = map(from_cargo, ["version", "description", "license"])


class Platform(NamedTuple):
    """A platform as Node and Python name it."""

    os: str
    cpu: str
    wheel: str

    @property
    def program(self) -> str:
        return NAME + (".exe" if self.os == "win32" else "")


PLATFORMS = {
    "linux-x86_64": Platform("linux", "x64", "{linux}_x86_64"),
    "linux-aarch64": Platform("linux", "arm64", "{linux}_aarch64"),
    "darwin-x86_64": Platform("darwin", "x64", "macosx_10_12_x86_64"),
    "darwin-arm64": Platform("darwin", "arm64", "macosx_11_0_arm64"),
    "windows-x86_64": Platform("win32", "x64", "win_amd64"),
}


class File(NamedTuple):
    content: bytes
    mode: int = 0o644


def own(*names: str) -> dict[str, File]:
    return {name: File((ROOT / name).read_bytes()) for name in names}


def as_json(value: object) -> File:
    return File((json.dumps(value, indent=2) + "\n").encode())


def write_tar(path: Path, folder: str, files: dict[str, File]) -> Path:
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        for name, file in files.items():
            entry = tarfile.TarInfo(f"{folder}/{name}")
            entry.size, entry.mode, entry.mtime = len(file.content), file.mode, int(time.time())
            archive.addfile(entry, io.BytesIO(file.content))
    return path


def write_zip(path: Path, files: dict[str, File]) -> Path:
    with zipfile.ZipFile(path, "w") as archive:
        for name, file in files.items():
            entry = zipfile.ZipInfo(name)
            # Installers keep a mode only if it is that of a regular file from Unix.
            entry.create_system, entry.external_attr = 3, (0o100000 | file.mode) << 16
            archive.writestr(entry, file.content, zipfile.ZIP_DEFLATED)
    return path


def archive(out: Path, name: str, binary: File) -> Path:
    docs = [path.relative_to(ROOT).as_posix() for path in sorted((ROOT / "docs").rglob("*")) if path.is_file()]
    folder = f"{NAME}-{VERSION}-{name}"
    files = {PLATFORMS[name].program: binary, **own("README.md", "LICENSE", *docs)}
    return write_tar(out / f"{folder}.tar.gz", folder, files)


def wheel(out: Path, name: str, binary: File) -> Path:
    """The binary is the wheel's one script, so no Python runs when it starts."""
    glibc = max(map(int, re.findall(rb"GLIBC_2\.(\d+)", binary.content)), default=0)
    tag = "py3-none-" + PLATFORMS[name].wheel.format(linux=f"manylinux_2_{max(glibc, 17)}")
    stem = f"{NAME.replace('-', '_')}-{VERSION}"
    about = f"Metadata-Version: 2.1\nName: {NAME}\nVersion: {VERSION}\nSummary: {DESCRIPTION}\nLicense: {LICENSE}\n"
    about += "Description-Content-Type: text/markdown\n\n"
    form = f"Wheel-Version: 1.0\nGenerator: {NAME}\nRoot-Is-Purelib: false\nTag: {tag}\n"
    files = {
        f"{stem}.data/scripts/{PLATFORMS[name].program}": binary,
        f"{stem}.dist-info/LICENSE": File((ROOT / "LICENSE").read_bytes()),
        f"{stem}.dist-info/METADATA": File(about.encode() + (ROOT / "README.md").read_bytes()),
        f"{stem}.dist-info/WHEEL": File(form.encode()),
    }
    record = ""
    for path, file in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(file.content).digest()).decode().rstrip("=")
        record += f"{path},sha256={digest},{len(file.content)}\n"
    files[f"{stem}.dist-info/RECORD"] = File(f"{record}{stem}.dist-info/RECORD,,\n".encode())
    return write_zip(out / f"{stem}-{tag}.whl", files)


def bundle(out: Path, name: str, binary: File) -> Path:
    entry = f"server/{PLATFORMS[name].program}"
    manifest = {
        "manifest_version": "0.3",
        "name": NAME,
        "version": VERSION,
        "description": DESCRIPTION,
        "long_description": "After installing, ask for browser_status. It names the folder to load in Chrome.",
        "author": {"name": NAME},
        "license": LICENSE,
        "server": {"type": "binary", "entry_point": entry, "mcp_config": {"command": "${__dirname}/" + entry, "args": []}},
        "tools_generated": True,
        "compatibility": {"platforms": [PLATFORMS[name].os]},
    }
    files = {"manifest.json": as_json(manifest), entry: binary, **own("README.md", "LICENSE")}
    return write_zip(out / f"{NAME}-{VERSION}-{name}.mcpb", files)


def npm_package(out: Path, binaries: dict[str, File]) -> Path:
    platforms = {PLATFORMS[name]: binary for name, binary in binaries.items()}
    manifest = {
        "name": NAME,
        "version": VERSION,
        "description": DESCRIPTION,
        "license": LICENSE,
        "type": "module",
        "bin": {NAME: "npm-start.js"},
        "engines": {"node": ">=18"},
        "os": sorted({platform.os for platform in platforms}),
        "cpu": sorted({platform.cpu for platform in platforms}),
    }
    files = {
        "package.json": as_json(manifest),
        "npm-start.js": File(Path(__file__).with_name("npm-start.js").read_bytes(), 0o755),
        **{f"{platform.os}-{platform.cpu}/{platform.program}": binary for platform, binary in platforms.items()},
        **own("README.md", "LICENSE"),
    }
    return write_tar(out / f"{NAME}-{VERSION}.tgz", "package", files)


def main(arguments: list[str]) -> None:
    pairs = [argument.partition("=") for argument in arguments[1:]]
    if not pairs or any(name not in PLATFORMS or not Path(path).is_file() for name, _, path in pairs):
        sys.exit(f"Give a folder, then PLATFORM=BINARY for binaries that exist. The platforms: {', '.join(PLATFORMS)}.")
    out = Path(arguments[0]).resolve()
    out.mkdir(parents=True, exist_ok=True)
    binaries = {name: File(Path(path).read_bytes(), 0o755) for name, _, path in pairs}
    for name, binary in binaries.items():
        print(archive(out, name, binary))
        print(wheel(out, name, binary), bundle(out, name, binary), sep="\n", file=sys.stderr)
    print(npm_package(out, binaries), file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1:])
