"""Compiles the ravel binary into the wheel, which is tagged for the platform that it runs on."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# By GOOS and GOARCH, which can be set to build for another machine. On Linux the binary is static, and needs no C library.
PLATFORMS = {
    ("linux", "amd64"): "manylinux2014_x86_64.musllinux_1_1_x86_64",
    ("linux", "arm64"): "manylinux2014_aarch64.musllinux_1_1_aarch64",
    ("darwin", "amd64"): "macosx_12_0_x86_64",
    ("darwin", "arm64"): "macosx_12_0_arm64",
    ("windows", "amd64"): "win_amd64",
    ("windows", "arm64"): "win_arm64",
}


class GoBuild(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not (Path(self.root).parent / "go.mod").exists():
            raise RuntimeError("ravel-sql is built inside a clone of Ravel, whose Go sources are in the folder above this one")
        system, machine = self._go("env", "GOOS", "GOARCH").split()
        if (system, machine) not in PLATFORMS:
            raise RuntimeError(f"ravel-sql has no wheel for {system}/{machine}")
        name = "ravel.exe" if system == "windows" else "ravel"
        self._scratch = tempfile.TemporaryDirectory()
        # An editable install imports the sources where they are, so the binary goes beside them.
        editable = version == "editable"
        binary = (Path(self.root, "src", "ravel_sql", "bin") if editable else Path(self._scratch.name)) / name
        # The commit becomes the version that tasks are checked against.
        self._go("build", "-buildvcs=auto", "-ldflags=-s -w", "-o", str(binary), "./cmd/ravel")
        if not editable:
            build_data["force_include"][str(binary)] = f"ravel_sql/bin/{name}"
        build_data["extra_metadata"][str(Path(self.root).parent / "LICENSE")] = "LICENSE"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{PLATFORMS[system, machine]}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()

    def _go(self, *args: str) -> str:
        go = shutil.which("go")
        if go is None:
            raise RuntimeError("building ravel-sql needs Go on the PATH: see https://go.dev/dl")
        environment = os.environ | {"CGO_ENABLED": "0"}
        return subprocess.check_output([go, *args], cwd=Path(self.root).parent, env=environment, text=True)
