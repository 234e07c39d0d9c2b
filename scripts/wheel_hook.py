"""Puts the command line, with the page built in, into the wheel.

GRAPHLOUPE_BINARY names one that is built already, and GRAPHLOUPE_PLATFORM the wheel's platform tag.
"""

import os
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BinaryHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if "GRAPHLOUPE_BINARY" not in os.environ:
            subprocess.run(["make", "dist"], cwd=self.root, check=True)
        binary = Path(self.root, os.environ.get("GRAPHLOUPE_BINARY", "target/release/graphloupe"))
        platform = os.environ.get("GRAPHLOUPE_PLATFORM") or sysconfig.get_platform()
        build_data["force_include"][str(binary)] = f"graphloupe/bin/{binary.name}"
        build_data["tag"] = "py3-none-" + platform.replace("-", "_").replace(".", "_")
        build_data["pure_python"] = False
