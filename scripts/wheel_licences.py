"""Adds the licences of the libraries that an unpacked wheel carries, and a list of those libraries.

Usage: wheel_licences.py WHEEL_FOLDER BUILD_FOLDER, after auditwheel has repaired the wheel.
"""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

# Debian's copyright files name these licences, but leave out their texts.
COMMON_LICENCES = ["Apache-2.0", "GPL-3", "LGPL-2.1"]

HEADING = """\
plssvm_c is under the MIT licence. This wheel also carries the libraries below, under their own
licences, which are in this folder. Those in plssvm_c.libs are {system}'s
builds, with only their names and run paths changed, and each can be replaced by another build.
There, `apt-get source NAME=VERSION` fetches their source.

"""


def bundled_packages(wheel: Path, metadata: Path) -> list[str]:
    """The system's package of each library that auditwheel copied, from its bill of materials."""
    bill = json.loads((metadata / "sboms/auditwheel.cdx.json").read_text())
    packages = [part["name"] for part in bill["components"] if part["purl"].startswith("pkg:deb/")]
    libraries = sorted(path.name for path in wheel.glob("*.libs/*"))
    if len(packages) != len(libraries):
        sys.exit(f"Not every library of {libraries} is from a package, so its licence is unknown")
    return sorted(set(packages))


def source_of(package: str) -> str:
    query = ["dpkg-query", "--show", "--showformat=${source:Package}=${source:Version}\n", package]
    return subprocess.check_output(query, text=True).splitlines()[0]


def cuda_licence(build: Path) -> Path | None:
    """The licence of the CUDA runtime, if the build has linked it into the library."""
    cache = (build / "CMakeCache.txt").read_text()
    runtime = re.search(r"^CUDA_cudart_static_LIBRARY:\w+=(.*)$", cache, re.MULTILINE)
    if not runtime:
        return None
    if "CUDA_LICENCE" in os.environ:
        return Path(os.environ["CUDA_LICENCE"])
    # These are the places of NVIDIA's installer, its Python packages and its Debian packages.
    places = [
        (folder, pattern)
        for folder in Path(runtime[1]).resolve().parents[:4]
        for pattern in ["EULA.txt", "*/nvidia_cuda_runtime*.dist-info/licenses/License.txt"]
    ]
    places.append((Path("/usr/share/doc"), "cuda-cudart-*/copyright"))
    for folder, pattern in places:
        for path in folder.glob(pattern):
            return path
    sys.exit("The CUDA toolkit's licence was not found. Name its file in CUDA_LICENCE.")


def declare(metadata: Path, files: list[Path]) -> None:
    """Names the files in the wheel's metadata, where tools look for licences."""
    path = metadata / "METADATA"
    own = "License-File: LICENSE\n"
    added = "".join(f"License-File: {file.relative_to(metadata / 'licenses')}\n" for file in files)
    path.write_text(path.read_text("utf-8").replace(own, own + added, 1), "utf-8")


def main(wheel: Path, build: Path) -> None:
    [metadata] = wheel.glob("*.dist-info")
    folder = metadata / "licenses/bundled"
    folder.mkdir()
    listing = HEADING.format(system=platform.freedesktop_os_release()["PRETTY_NAME"])
    for package in bundled_packages(wheel, metadata):
        shutil.copyfile(f"/usr/share/doc/{package}/copyright", folder / f"{package}.txt")
        listing += f"{package}, from the source {source_of(package)}\n"
    for name in COMMON_LICENCES:
        shutil.copyfile(f"/usr/share/common-licenses/{name}", folder / f"{name}.txt")
    if cuda := cuda_licence(build):
        shutil.copyfile(cuda, folder / "cuda-runtime.txt")
        listing += "cuda-runtime, NVIDIA's, which is linked into libplssvm_c.so\n"
    (folder / "README.txt").write_text(listing)
    declare(metadata, sorted(folder.iterdir()))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
