"""A process of the service that has done a run's imports, and forks to carry out `thi run` for a terminal.

On a small fleet the imports take most of the command's time. The fork gets the caller's streams, folder and
environment, so it does what the caller would have done. If there is no such process, the caller does the work itself.
"""

import json
import os
import signal
import socket
import socketserver
import sys
import threading
import time
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

from thi_platform.private_files import private_folder

_SOCKET = "standby.sock"
_PATIENCE_S = 2


def _identity() -> str:
    """What both sides must share: the account, the view of the files, and the code as it now stands."""
    package = Path(__file__).parents[1]
    newest = max(file.stat().st_mtime_ns for file in package.rglob("*.py"))
    account = os.geteuid(), os.getegid(), sorted(os.getgroups())
    return repr((account, os.path.realpath("/proc/self/ns/mnt").rpartition("/")[2], sys.prefix, str(package), newest))


def hand_over(home: Path, arguments: list[str]) -> int | None:
    """Returns the command's exit code, or None if nobody took it on."""
    with socket.socket(socket.AF_UNIX) as line, line.makefile("rw") as talk:
        try:
            line.settimeout(_PATIENCE_S)
            # A socket's path holds only about 100 bytes.
            with chdir(home / "service"):
                line.connect(_SOCKET)
            if json.loads(talk.readline()) != _identity():
                return None
            socket.send_fds(line, [b"."], [0, 1, 2])
        except (OSError, ValueError):
            return None
        line.settimeout(None)
        os.umask(mask := os.umask(0))
        print(json.dumps([arguments, str(Path.cwd()), dict(os.environ), mask]), file=talk, flush=True)
        if not (code := talk.readline()):
            sys.exit("Error: The run was interrupted. Nothing is lost: the next run does what is left.")
        return int(code)


def _take_over(line: socket.socket, identity: str, command: Callable[[list[str]], object]) -> None:
    talk = line.makefile("rw")
    print(json.dumps(identity), file=talk, flush=True)
    if not (streams := socket.recv_fds(line, 1, 3)[1]):
        return
    arguments, folder, environment, mask = json.loads(talk.readline())
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    os.chdir(folder)
    os.umask(mask)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()

    def follow_the_caller() -> None:
        line.recv(1)
        os.kill(os.getpid(), signal.SIGKILL)

    threading.Thread(target=follow_the_caller, daemon=True).start()
    code: object = 1
    try:
        command(arguments)
    except SystemExit as ending:
        code = ending.code or 0
    finally:
        sys.stdout.flush()
        print(code, file=talk, flush=True)


def stand_by(home: Path, command: Callable[[list[str]], object]) -> None:
    """Serves until it is killed. `command` ends by raising SystemExit."""
    identity = _identity()

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            _take_over(self.request, identity, command)

    class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
        pass

    os.chdir(private_folder(home / "service"))
    # Only the home's owner may connect, whatever the folder's permissions.
    os.umask(0o077)
    Path(_SOCKET).unlink(missing_ok=True)
    with Server(_SOCKET, Handler) as server:
        server.serve_forever()
