"""Many independent tasks: in parallel, with progress, and without losing finished work."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import joblib
from rich.console import Console
from rich.progress import track

from catwarp import __version__
from catwarp.errors import CatwarpError

Result = TypeVar("Result")
Each = TypeVar("Each")
UNFINISHED = ".unfinished"


def with_progress(work: Iterable[Each], total: int, label: str) -> Iterator[Each]:
    """A bar on a terminal; in a log, a line for each tenth."""
    console = Console(stderr=True)
    if console.is_terminal or console.is_jupyter:
        yield from track(work, label, total, console=console, transient=True)
        return
    started = console.get_time()
    for done, each in enumerate(work, start=1):
        yield each
        if 10 * done // total > 10 * (done - 1) // total and console.get_time() - started > 5:
            print(f"{label}: {done} of {total}", file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Workers:
    """Where tasks run: `jobs` processes here (-1 for all cores), or the Dask cluster at `scheduler`."""

    jobs: int = 1
    scheduler: str | None = None
    keep_in: Path | None = None  # finished tasks wait here until the whole command has succeeded

    def __post_init__(self) -> None:
        if self.jobs != -1 and not 1 <= self.jobs <= 1024:
            raise CatwarpError(f"jobs is {self.jobs}. Give a number from 1 to 1024, or -1 for all cores.")

    def map(self, function: Callable[..., Result], tasks: Sequence[tuple[Any, ...]], label: str) -> Iterator[Result]:
        """`function(*task)` for each task, in order. Results never depend on where they ran."""
        paths = [self._path(function, task) for task in tasks]
        kept = [path is not None and path.is_file() for path in paths]
        if any(kept):
            print(f"{label}: continuing after {sum(kept)} finished of {len(tasks)}", file=sys.stderr)
        waiting = (joblib.delayed(function)(*task) for task, done in zip(tasks, kept, strict=True) if not done)
        with ExitStack() as stack:
            if self.scheduler:
                stack.enter_context(self._client())
                stack.enter_context(joblib.parallel_config("dask"))
            parallel = joblib.Parallel(-1 if self.scheduler else self.jobs, return_as="generator", batch_size=1)
            fresh = parallel(waiting)
            for path, done in with_progress(zip(paths, kept, strict=True), len(tasks), label):
                result = joblib.load(path) if done else _next_result(fresh)
                if path and not done:
                    path.parent.mkdir(exist_ok=True)
                    joblib.dump(result, path.with_suffix(".draft"))
                    path.with_suffix(".draft").replace(path)
                yield result
            next(fresh, None)  # lets joblib finish

    def forget(self) -> None:
        """Call once the results are saved."""
        if self.keep_in and (folder := self.keep_in / UNFINISHED).is_dir():
            for path in folder.iterdir():
                path.unlink()
            folder.rmdir()

    def _path(self, function: Callable[..., Any], task: tuple[Any, ...]) -> Path | None:
        if self.keep_in is None:
            return None
        return self.keep_in / UNFINISHED / joblib.hash((__version__, function.__qualname__, _identity(task)))

    def _client(self) -> Any:
        try:
            from distributed import Client
        except ImportError:
            raise CatwarpError('A scheduler needs Dask. In the catwarp folder: pip install ".[cluster]"') from None
        try:
            return Client(self.scheduler, timeout=15)
        except (OSError, ValueError) as error:
            raise CatwarpError(f"No Dask scheduler answers at {self.scheduler}. Check the address.") from error


def _next_result(results: Iterator[Result]) -> Result:
    try:
        return next(results)
    except Exception as error:
        if type(error).__name__ in ("TerminatedWorkerError", "KilledWorker"):  # joblib's and Dask's
            raise CatwarpError(
                "A worker died, perhaps for lack of memory. Give the same command to continue."
            ) from error
        raise


def _identity(value: Any) -> Any:
    """What a task's result depends on, in a form that is the same in every process."""
    if hasattr(value, "identity"):
        return _identity(value.identity)
    if isinstance(value, Mapping):
        return _identity(list(value.items()))
    if isinstance(value, list | tuple):
        return [_identity(each) for each in value]
    return joblib.hash(value) if hasattr(value, "shape") else repr(value)
