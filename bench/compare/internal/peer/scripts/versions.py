"""Prints, as JSON, the versions of Python and of those of the named packages that are installed."""

import contextlib
import json
import platform
import subprocess
import sys
from importlib import metadata

versions = {"python": platform.python_version()}
for package in sys.argv[1:]:
    with contextlib.suppress(metadata.PackageNotFoundError):
        versions[package] = metadata.version(package)
with contextlib.suppress(OSError, IndexError):  # CDO is a program, which pip cannot install.
    said = subprocess.run(["cdo", "--version"], capture_output=True, text=True, check=False)
    versions["cdo"] = (said.stdout + said.stderr).split("version ")[1].split()[0]
print(json.dumps(versions))
