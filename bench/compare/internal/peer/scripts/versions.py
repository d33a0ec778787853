"""Prints, as JSON, the versions of Python and of those of the named packages that are installed."""

import contextlib
import json
import platform
import sys
from importlib import metadata

versions = {"python": platform.python_version()}
for package in sys.argv[1:]:
    with contextlib.suppress(metadata.PackageNotFoundError):
        versions[package] = metadata.version(package)
print(json.dumps(versions))
