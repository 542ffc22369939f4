"""A terminal for a command's progress bar."""

import os
import pty
import termios
from contextlib import suppress


class Terminal:
    """A process is given `device` as a stream."""

    def __init__(self, columns):
        self.screen, self.device = pty.openpty()
        termios.tcsetwinsize(self.device, (24, columns))

    def drawn(self):
        """All that the process writes until it ends."""
        os.close(self.device)
        drawn = b""
        with suppress(OSError):
            while more := os.read(self.screen, 4096):
                drawn += more
        os.close(self.screen)
        return drawn
