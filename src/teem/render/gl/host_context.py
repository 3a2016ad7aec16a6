"""Giving a thread's OpenGL context back to the game or viewer that had it.

A thread has one current context. moderngl takes that place for its own, and doesn't give it back.
"""

import contextlib
import ctypes
import os
import sys
from collections.abc import Iterator
from typing import Any

Steps = contextlib.ExitStack

_EGL_DRAW, _EGL_READ = 0x3059, 0x305A


@contextlib.contextmanager
def host_context_kept() -> Iterator[None]:
    with Steps() as afterward:
        if sys.platform == "win32":
            _keep_wgl(afterward)
        elif sys.platform == "darwin":
            _keep_cgl(afterward)
        else:
            _keep_glx(afterward)
            _keep_egl(afterward)
        yield


def _keep_wgl(afterward: Steps) -> None:
    wgl = vars(ctypes)["WinDLL"]("opengl32")
    if context := _handle(wgl.wglGetCurrentContext):
        afterward.callback(wgl.wglMakeCurrent, _handle(wgl.wglGetCurrentDC), context)


def _keep_cgl(afterward: Steps) -> None:
    cgl = ctypes.CDLL("/System/Library/Frameworks/OpenGL.framework/OpenGL")
    if context := _handle(cgl.CGLGetCurrentContext):
        afterward.callback(cgl.CGLSetCurrentContext, context)


def _keep_glx(afterward: Steps) -> None:
    glx = _loaded("libGLX.so.0") or _loaded("libGL.so.1")
    if glx and (context := _handle(glx.glXGetCurrentContext)):
        display, nothing = _handle(glx.glXGetCurrentDisplay), ctypes.c_void_p()
        surfaces = _handle(glx.glXGetCurrentDrawable), _handle(glx.glXGetCurrentReadDrawable)
        afterward.callback(glx.glXMakeContextCurrent, display, *surfaces, context)
        # EGL refuses a thread that has a context of GLX.
        glx.glXMakeContextCurrent(display, nothing, nothing, nothing)


def _keep_egl(afterward: Steps) -> None:
    egl = _loaded("libEGL.so.1")
    if egl and (context := _handle(egl.eglGetCurrentContext)):
        surfaces = (_handle(egl.eglGetCurrentSurface, kind) for kind in (_EGL_DRAW, _EGL_READ))
        afterward.callback(egl.eglMakeCurrent, _handle(egl.eglGetCurrentDisplay), *surfaces, context)
        afterward.callback(egl.eglBindAPI, egl.eglQueryAPI())  # The host may use OpenGL ES.


def _loaded(library: str) -> ctypes.CDLL | None:
    """A library that is loaded already, or None, since one that nobody has loaded has no context."""
    try:
        return ctypes.CDLL(library, getattr(os, "RTLD_NOLOAD", 0))
    except OSError:
        return None


def _handle(function: Any, *arguments: int) -> ctypes.c_void_p:
    function.restype = ctypes.c_void_p
    return ctypes.c_void_p(function(*arguments))
