"""The ravel command, which comes with the package."""

import os
import signal
import subprocess
import sys

from ._process import BINARY


def main() -> None:
    """Hand over to the binary."""
    command = [str(BINARY), *sys.argv[1:]]
    if os.name == "posix":
        os.execv(BINARY, command)
    # Windows cannot replace a process, so this one waits, and leaves Ctrl-C to the other.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main()
