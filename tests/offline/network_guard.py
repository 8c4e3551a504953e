"""Importing this keeps a Python process, and those that it starts, from any address but loopback."""

import errno
import ipaddress
import os
import sys

FOLDER = os.path.dirname(__file__)  # noqa: PTH120 (pathlib would slow the start of every worker)

# Audit events, which Python raises before it uses a socket.
SENDING = {"socket.connect", "socket.sendto", "socket.sendmsg"}
LOOKUPS = {"socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"}


def is_loopback(host):
    if isinstance(host, bytes):
        host = host.decode(errors="replace")
    if host in (None, "", "localhost"):
        return True
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def require_loopback(host):
    """The error is that of a machine with no network, so a test takes the same path on every machine."""
    if not is_loopback(host):
        raise OSError(errno.ENETUNREACH, f"Tests may not use the network, and {host} is not loopback")


def pass_on(environment):
    """Put the guard on the path of the Python processes that start with these variables."""
    folders = [folder for folder in environment.get("PYTHONPATH", "").split(os.pathsep) if folder]
    if FOLDER not in folders:
        environment["PYTHONPATH"] = os.pathsep.join([FOLDER, *folders])


def _check(event, arguments):
    if event in SENDING:
        if isinstance(arguments[1], tuple):  # any other address is a file's
            require_loopback(arguments[1][0])
    elif event in LOOKUPS:
        require_loopback(arguments[0])
    elif event == "socket.getnameinfo":
        require_loopback(arguments[0][0])
    elif event == "subprocess.Popen" and arguments[3] is not None:  # a test may give its own PYTHONPATH
        pass_on(arguments[3])


sys.addaudithook(_check)
