"""Says why no window can open. Qt would abort instead, and often blames the wrong library."""

from __future__ import annotations

import ctypes
import os
import sys

from memdesk.errors import MemdeskError

# Each library with the Debian package that has it.
_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
}
_XCB_VERSIONS = {
    "cursor": 0,
    "icccm": 4,
    "image": 0,
    "keysyms": 1,
    "randr": 0,
    "render": 0,
    "render-util": 0,
    "shape": 0,
    "shm": 0,
    "sync": 1,
    "xfixes": 0,
    "xkb": 1,
}
_FOR_X11 = {
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libX11-xcb.so.1": "libx11-xcb1",
    **{f"libxcb-{name}.so.{n}": f"libxcb-{name}{n}" for name, n in _XCB_VERSIONS.items()},
}


def obstacle() -> MemdeskError | None:
    if sys.platform != "linux":
        return None
    platform = os.environ.get("QT_QPA_PLATFORM", "").partition(":")[0]
    platform = platform or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        return MemdeskError(
            "There is no display, so the window cannot open.",
            "The commands in `memdesk --help` need none.",
        )
    if missing := missing_packages(_ALWAYS | (_FOR_X11 if platform == "xcb" else {})):
        return MemdeskError(
            "Qt's system libraries are missing.",
            f"On Debian or Ubuntu: sudo apt install {' '.join(missing)}",
        )
    if platform == "xcb" and not _x_server_answers():
        return MemdeskError(
            f"The display {os.environ['DISPLAY']} does not answer.", "Check DISPLAY."
        )
    return None


def missing_packages(libraries: dict[str, str]) -> list[str]:
    missing = []
    for library, package in libraries.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    return missing


def _x_server_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open: an X server resets, and turns the next client away, when its last one leaves.
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))
