"""The declarations of swpm.h, for ctypes."""

import ctypes
import os
from ctypes import POINTER, c_bool, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path

LogFunction = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)
ConfirmFunction = ctypes.CFUNCTYPE(c_bool, c_void_p, c_char_p)


class Options(ctypes.Structure):
    _fields_ = [("project", c_char_p), ("home", c_char_p), ("on_log", LogFunction), ("user", c_void_p)]


class Request(ctypes.Structure):
    _fields_ = [
        ("skill", c_char_p),
        ("chain", c_char_p),
        ("vendor", c_char_p),
        ("arguments", c_char_p),
        ("secrets", c_char_p),
        ("grants", c_char_p),
        ("task", c_char_p),
        ("timeout_seconds", c_int),
        ("dry_run", c_bool),
        ("confirm", ConfirmFunction),
        ("user", c_void_p),
    ]


def _load() -> ctypes.CDLL:
    name = "libswpm.so.0"
    bundled = Path(__file__).parent / "_native" / "lib" / name
    loaded = ctypes.CDLL(os.environ.get("SWPM_LIBRARY") or (str(bundled) if bundled.exists() else name))
    answer = POINTER(c_char_p)
    for function, result, parameters in [
        (loaded.swpm_version, c_char_p, []),
        (loaded.swpm_free, None, [c_char_p]),
        (loaded.swpm_open, c_int, [POINTER(Options), POINTER(c_void_p), answer]),
        (loaded.swpm_close, None, [c_void_p]),
        (loaded.swpm_resolve, c_int, [c_void_p, c_char_p, answer]),
        (loaded.swpm_find, c_int, [c_void_p, c_char_p, c_size_t, answer]),
        (loaded.swpm_context, c_int, [c_void_p, c_char_p, c_char_p, c_size_t, answer]),
        (loaded.swpm_declare, c_int, [c_void_p, c_char_p, c_char_p, answer]),
        (loaded.swpm_validate, c_int, [c_void_p, c_char_p, c_char_p, answer]),
        (loaded.swpm_call, c_int, [c_void_p, POINTER(Request), answer]),
        (loaded.swpm_job_start, c_void_p, [c_void_p, POINTER(Request)]),
        (loaded.swpm_job_fd, c_int, [c_void_p]),
        (loaded.swpm_job_cancel, None, [c_void_p]),
        (loaded.swpm_job_finish, c_int, [c_void_p, answer]),
    ]:
        function.restype, function.argtypes = result, parameters  # type: ignore[assignment]
    return loaded


library = _load()
