"""Usage: typist.py SHELL

Types each line of standard input at a shell on a terminal, then Tab, and prints what the line has
become. The shell must answer Ctrl-T by printing its line as <<LINE>>, and clearing it.
"""

import os
import pty
import re
import signal
import sys

PATIENCE = 60  # seconds

lines = sys.stdin.read().splitlines()
shell, terminal = pty.fork()
if shell == 0:
    os.execvpe(sys.argv[1], sys.argv[1:], os.environ | {"TERM": "xterm"})


def wait_for(pattern):
    signal.alarm(PATIENCE)
    screen = b""
    while not (found := re.search(pattern, screen)):
        screen += os.read(terminal, 4096)
    return found


wait_for(rb"\x1b\[\?2004h")  # a line editor turns bracketed paste on when it is ready
for line in lines:
    os.write(terminal, line.encode() + b"\t\x14")
    print(wait_for(rb"<<(.*)>>")[1].decode().strip())
os.kill(shell, signal.SIGKILL)
