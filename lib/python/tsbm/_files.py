"""Finds the library, the header and the commands: in a wheel, a CMake install or a checkout.

It imports nothing else of the package, so that the commands' launcher can read it alone.
"""

import os
import re
import subprocess
import sys

_PACKAGE = os.path.dirname(os.path.realpath(__file__))
_LIBRARY = {"win32": "tsbm.dll", "darwin": "libtsbm.1.dylib"}.get(sys.platform, "libtsbm.so.1")


def find(name: str) -> str:
    """The path of "library", "header", or the command "tsbm" or "mipfield".

    What is not in the package, or installed or built with it, comes back as a bare name, for the
    system to search for.
    """
    if name == "library":
        file, places = _LIBRARY, ["."]
    elif name == "header":
        file, places = "tsbm.h", [".", "../../tsbm"]
    else:
        file = name + ".exe" * (sys.platform == "win32")
        places = ["bin", "../../../build/bin", "../../../../bin"]
    paths = [os.path.normpath(os.path.join(_PACKAGE, place, file)) for place in places]
    return next(filter(os.path.isfile, paths), file)


def missing_libraries(path: str) -> str:
    """Names the system libraries that a program or library lacks, and their packages; or is ""."""
    try:
        listed = subprocess.run(["ldd", path], capture_output=True, text=True,
                                errors="replace").stdout
    except OSError:
        return ""
    absent = dict(re.findall(r"(\S+)\.so\.(\S+) => not found", listed))
    if not absent:
        return ""
    files = ", ".join(f"{name}.so.{version}" for name, version in absent.items())
    # Debian names a package after its library, except for the parts of OpenEXR.
    names = {re.sub("Iex|IlmThread", "OpenEXR", name): version for name, version in absent.items()}
    packages = " ".join((name + "-" * name[-1].isdigit() + version).lower().replace("_", "-")
                        for name, version in names.items())
    return f"this system lacks {files}; on Debian or Ubuntu, run: apt-get install {packages}"
