"""Drags a file over an X window, as a file manager does (XDND), and drops it once a line is read."""

import ctypes
import pathlib
import struct
import sys
import time

SELECTION_REQUEST, SELECTION_NOTIFY, CLIENT_MESSAGE = 30, 31, 33
XDND_VERSION = 5

x11 = ctypes.CDLL("libX11.so.6")
x11.XOpenDisplay.restype = ctypes.c_void_p
for function in (x11.XInternAtom, x11.XDefaultRootWindow, x11.XCreateSimpleWindow):
    function.restype = ctypes.c_ulong
long = ctypes.c_ulong

display = ctypes.c_void_p(x11.XOpenDisplay(None))
target, x, y = (int(word) for word in sys.argv[1:4])
uris = pathlib.Path(sys.argv[4]).as_uri().encode() + b"\r\n"
root = long(x11.XDefaultRootWindow(display))
source = x11.XCreateSimpleWindow(display, root, 0, 0, 1, 1, 0, long(0), long(0))


def atom(name):
    return x11.XInternAtom(display, name.encode(), 0)


def send(window, layout, kind, *fields):
    event = struct.pack("iLiP" + layout, kind, 0, 1, display.value, *fields)
    x11.XSendEvent(display, long(window), 0, long(0), event.ljust(192, b"\0"))
    x11.XFlush(display)


def tell(message, *data):
    send(target, "LLi5L", CLIENT_MESSAGE, target, atom(message), 32, source, *data, *[0] * (4 - len(data)))


def await_message(message):
    """Says whether the file's name was asked for meanwhile."""
    event, was_asked = ctypes.create_string_buffer(192), False
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        if not x11.XPending(display):
            time.sleep(0.01)
            continue
        x11.XNextEvent(display, event)
        kind, *_, first, second, selection, form, place, when = struct.unpack_from("iLiP6L", event)
        if kind == SELECTION_REQUEST:
            x11.XChangeProperty(display, long(second), long(place), long(form), 8, 0, uris, len(uris))
            send(second, "5L", SELECTION_NOTIFY, second, selection, form, place, when)
            was_asked = True
        elif kind == CLIENT_MESSAGE and second == atom(message):
            return was_asked
    sys.exit(f"the window sent no {message}")


def hover():
    tell("XdndPosition", 0, x << 16 | y, 0, atom("XdndActionCopy"))
    return await_message("XdndStatus")


x11.XSetSelectionOwner(display, long(atom("XdndSelection")), long(source), long(0))
tell("XdndEnter", XDND_VERSION << 24, atom("text/uri-list"))
if not any(hover() for _ in range(100)):
    sys.exit("the window never asked for the file")
hover()
sys.stdin.readline()
tell("XdndDrop")
await_message("XdndFinished")
