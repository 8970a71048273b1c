"""Stops pressonce and its tests from looking up or reaching any address but loopback.

It sees what goes through Python's `socket`, and so not other programs, nor a C library's sockets.
"""

import os
import sys

LOG_VARIABLE = "PRESSONCE_TEST_REFUSED_HOSTS"
"""It names a file that gets each refused host, since the error itself may be caught and lost."""

_LOOKUPS = {"socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"}
_SENDS = {"socket.connect", "socket.sendto", "socket.sendmsg"}


def install():
    """Guard this process, for good."""
    sys.addaudithook(_refuse_other_hosts)


def _refuse_other_hosts(event, arguments):
    if event in _LOOKUPS:
        host = arguments[0]
    elif event in _SENDS and isinstance(arguments[1], tuple):  # a Unix socket's is a path
        host = arguments[1][0]
    else:
        return
    # A process without pressonce is a tool such as pip, which may download packages.
    if host is None or "pressonce" not in sys.modules:
        return
    host = os.fsdecode(host)
    if _is_loopback(host):
        return
    if LOG_VARIABLE in os.environ:
        with open(os.environ[LOG_VARIABLE], "a") as log:
            print(host, file=log)
    raise RuntimeError(f"Tests may reach only loopback, and not {host}.")


def _is_loopback(host):
    import ipaddress  # late, so that a process that opens no socket starts no slower

    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
