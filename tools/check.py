"""`./dev check`: ruff on all code, and mypy on the source."""

import subprocess
import sys

from .environment import CHECKOUT

CHECKS = (["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy", "-p", "ridershed"])

if __name__ == "__main__":
    codes = [subprocess.run(check, cwd=CHECKOUT, check=False).returncode for check in CHECKS]
    sys.exit(max(codes))
