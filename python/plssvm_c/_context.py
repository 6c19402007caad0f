"""Calls into the library: their thread, their errors and warnings, and the handles they make."""

import ctypes
import os
import sys
import threading
import time
import traceback
import warnings
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from itertools import count, takewhile
from typing import IO, Any, NamedTuple, TypeVar

from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning

from ._library import (
    BACKENDS,
    PYTHON_WORDING,
    VERIFY_MODES,
    ContextOptions,
    Progress,
    ProgressCallback,
    WarningCallback,
    library,
)

FilePath = str | bytes | os.PathLike[str] | os.PathLike[bytes]
File = FilePath | IO[bytes]
Result = TypeVar("Result")
Options = TypeVar("Options", bound=ctypes.Structure)

_ALL_DEVICES = -1
_SECONDS_BETWEEN_LINES = 1

# By plssvm_status, from 1.
_ERRORS = (ValueError, OSError, ValueError, MemoryError, RuntimeError, ArithmeticError)


class LibraryWarning(UserWarning):
    """Advice from the library, such as that the features need scaling."""


class IterationLimitWarning(LibraryWarning, ConvergenceWarning):
    """A training reached `max_iter`. A filter for either base class catches it."""


def text_of(raw: bytes) -> str:
    return raw.decode(errors="surrogateescape")


def path_of(path: FilePath) -> bytes:
    raw = os.fsencode(path)
    if b"\0" in raw:
        raise ValueError(f"the path {raw!r} holds a null byte")
    return b"./-" if raw == b"-" else raw  # which the library takes for standard input


def address_of(array: NDArray[Any] | None) -> ctypes.c_void_p | None:
    """It keeps the array alive."""
    return None if array is None else array.ctypes.data_as(ctypes.c_void_p)


def defaults(kind: type[Options], name: str) -> Options:
    options = kind()
    getattr(library, f"plssvm_{name}_options_init")(ctypes.byref(options), ctypes.sizeof(options))
    return options


class Handle:
    """Something that the library made, and frees once nothing refers to it."""

    def __init__(self, address: ctypes.c_void_p, free: Callable[[ctypes.c_void_p], None]) -> None:
        self._as_parameter_ = address
        # At exit, a daemon thread may still be using it.
        self.free = weakref.finalize(self, free, address)
        self.free.atexit = False


class Place(NamedTuple):
    """Where a job runs, and how."""

    backend: str = "openmp"
    devices: tuple[int, ...] | None = (0,)  # None: all
    verify: str = "sample"
    memory_limit: int = 0  # in bytes; 0 is most of what is free
    verbose: bool = False


HOST = Place()


def _progress_printer() -> Callable[..., bool]:
    printed = time.monotonic()

    def show(address: "ctypes._Pointer[Progress]", _: object) -> bool:
        nonlocal printed
        if time.monotonic() - printed >= _SECONDS_BETWEEN_LINES:
            printed, progress = time.monotonic(), address.contents
            line = f"{text_of(library.plssvm_phase_name(progress.phase))} {progress.fraction:.0%}"
            if progress.iteration:
                line += f", iteration {progress.iteration}, residual {progress.residual:.2g}"
            print(line, flush=True)
        return True

    return show


class Context:
    """With `threads` 0, it uses as many threads as OpenMP allows the thread that makes it."""

    def __init__(self, place: Place, threads: int = 0) -> None:
        messages: list[bytes] = []
        self.messages = messages
        self.reword: Callable[[str], str] = str  # applied to each error and warning
        self._options = defaults(ContextOptions, "context")
        self._options.backend = BACKENDS[place.backend]
        self._options.threads = threads
        self._options.verify = VERIFY_MODES[place.verify]
        self._options.memory_limit = place.memory_limit
        self._options.wording = PYTHON_WORDING
        if place.verbose:
            self._options.progress = ProgressCallback(_progress_printer())
        listed = (ctypes.c_int32 * len(place.devices or ()))(*place.devices or ())
        self._options.devices = ctypes.addressof(listed)
        self._options.device_count = _ALL_DEVICES if place.devices is None else len(listed)
        self._options.warning = WarningCallback(lambda message, _: messages.append(message))
        address = ctypes.c_void_p()
        status = library.plssvm_context_create(ctypes.byref(self._options), ctypes.byref(address))
        self.handle = Handle(address, library.plssvm_context_free)
        self.check(status)

    def check(self, status: int) -> None:
        if status == 0:
            return
        message = library.plssvm_last_error(self.handle).decode(errors="replace")
        error = _ERRORS[status - 1] if status <= len(_ERRORS) else RuntimeError
        raise error(self.reword(message))

    def call(self, name: str, *arguments: object) -> None:
        self.check(getattr(library, f"plssvm_{name}")(self.handle, *arguments))

    def make(self, kind: str, name: str, *arguments: object) -> Handle:
        """Calls a function whose last argument receives a new `kind`, such as "model"."""
        address = ctypes.c_void_p()
        self.call(name, *arguments, ctypes.byref(address))
        return Handle(address, getattr(library, f"plssvm_{kind}_free"))

    def read(self, kind: str, name: str, path: FilePath, *arguments: object) -> Handle:
        try:
            return self.make(kind, name, path_of(path), *arguments)
        except OSError as error:
            raise (OSError if os.path.exists(path) else FileNotFoundError)(*error.args) from None


def _depth_of_caller() -> int:
    """The stack level, seen from `run`, of the first frame outside this package."""
    frames = traceback.walk_stack(sys._getframe(1))
    return 1 + len(
        list(takewhile(lambda frame: frame[0].f_globals.get("__package__") == __package__, frames))
    )


def run(job: Callable[[Context], Result], place: Place = HOST) -> Result:
    """Runs a job on a new thread, while this one waits where Ctrl-C can reach it.

    The library's threads end with the job's context, so none is missed by the child of a fork.
    """
    context = Context(place)
    outcome: Future[Result] = Future()

    def work() -> None:
        try:
            outcome.set_result(job(context))
        except BaseException as error:
            outcome.set_exception(error)

    worker = threading.Thread(target=work, name="plssvm_c")
    try:
        worker.start()
        return outcome.result()
    finally:
        library.plssvm_context_cancel(context.handle)
        if worker.ident is not None:
            worker.join()
        context.handle.free()  # now, though a traceback may still refer to it
        for message in context.messages:
            text = context.reword(message.decode(errors="replace"))
            kind = (
                IterationLimitWarning if text.startswith("stopped at max_iter") else LibraryWarning
            )
            warnings.warn(text, kind, stacklevel=_depth_of_caller())


def received_bytes(write: Callable[..., None]) -> bytes:
    """What a function of the library writes to memory. `write` gets a context, and the two
    arguments that receive the bytes and their size."""
    text, size = ctypes.c_void_p(), ctypes.c_size_t()
    try:
        run(lambda context: write(context, ctypes.byref(text), ctypes.byref(size)))
        # Unlike ctypes.string_at(), this takes sizes beyond 2 GiB.
        return (ctypes.c_char * size.value).from_address(text.value or 0).raw
    finally:
        library.plssvm_bytes_free(text)


def _names_of(backend: int) -> Iterator[str]:
    name = ctypes.create_string_buffer(320)
    for index in count():
        if not library.plssvm_device_name(backend, index, name, len(name)):
            return
        yield text_of(name.value)


def devices() -> dict[str, list[str]]:
    """The names of the devices that this build finds, by backend."""
    found = {backend: list(_names_of(number)) for backend, number in BACKENDS.items()}
    return {backend: names for backend, names in found.items() if names}
