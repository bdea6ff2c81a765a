"""The `dstlua` command."""

import os
import signal
import sys

from ._native import command


def main() -> None:
    # Python's own handler would not run until the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # A closed stream would give its number to the next file that is opened.
    while (number := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(number, True)
    os.close(number)
    sys.exit(command(sys.argv))


if __name__ == "__main__":
    main()
