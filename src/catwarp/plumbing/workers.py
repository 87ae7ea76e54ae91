"""Many independent tasks: in parallel, with progress, and without losing finished work."""

import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import joblib
from rich.console import Console
from rich.progress import track

from catwarp import __version__
from catwarp.errors import CatwarpError
from catwarp.models.compiler import is_bundled
from catwarp.models.model import Model
from catwarp.plumbing.cluster import on_cluster
from catwarp.plumbing.files import force_to_disk
from catwarp.plumbing.output import Output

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
    output: Output | None = None  # finished tasks wait in its folder until the whole command has succeeded

    def __post_init__(self) -> None:
        if self.jobs != -1 and not 1 <= self.jobs <= 1024:
            raise CatwarpError(f"jobs is {self.jobs}. Give a number from 1 to 1024, or -1 for all cores.")

    def map(self, function: Callable[..., Result], tasks: Sequence[tuple[Any, ...]], label: str) -> Iterator[Result]:
        """`function(*task)` for each task, in order. Results never depend on where they ran."""
        paths = [self._path(function, task) for task in tasks]
        kept = [path is not None and path.is_file() for path in paths]
        if any(kept):
            print(f"{label}: continuing after {sum(kept)} finished of {len(tasks)}", file=sys.stderr)
        waiting = [task for task, done in zip(tasks, kept, strict=True) if not done]
        with closing(self._results(function, waiting)) as fresh:
            for path, done in with_progress(zip(paths, kept, strict=True), len(tasks), label):
                result = joblib.load(path) if done else _next_result(fresh)
                if path and not done:
                    path.parent.mkdir(exist_ok=True)
                    joblib.dump(result, path.with_suffix(".draft"))
                    force_to_disk(path.with_suffix(".draft"))
                    path.with_suffix(".draft").replace(path)
                yield result
            next(fresh, None)  # lets joblib finish

    def forget(self) -> None:
        """Call once the results are saved. Another command's unfinished work stays."""
        if self.output and (folder := self.output.folder / UNFINISHED).is_dir():
            for path in folder.glob(f"{self.output.command}-*"):
                path.unlink()
            with suppress(OSError):  # it is not empty
                folder.rmdir()

    def _results(self, function: Callable[..., Result], tasks: list[tuple[Any, ...]]) -> Generator[Result, None, None]:
        if self.scheduler:
            return on_cluster(self.scheduler, function, tasks)
        editions = sorted({model.edition for model in _users_models(tasks)})
        parallel = joblib.Parallel(
            self.jobs, return_as="generator", batch_size=1, initializer=_start_worker, initargs=(editions,)
        )
        return parallel(joblib.delayed(function)(*task) for task in tasks)

    def _path(self, function: Callable[..., Any], task: tuple[Any, ...]) -> Path | None:
        """Work with a user's model is not kept, since nothing can tell whether all that it used is unchanged."""
        if self.output is None or any(_users_models(task)):
            return None
        digest = joblib.hash((__version__, function.__qualname__, _identity(task)))
        return self.output.folder / UNFINISHED / f"{self.output.command}-{digest}"


def _start_worker(editions: list[str]) -> None:
    """Does nothing. But joblib keeps its workers, with all that they imported, until this argument changes."""


def _next_result(results: Iterator[Result]) -> Result:
    try:
        return next(results)
    except Exception as error:
        if type(error).__name__ in ("TerminatedWorkerError", "KilledWorker"):  # joblib's and Dask's
            raise CatwarpError(
                "A worker died, perhaps for lack of memory. Give the same command to continue."
            ) from error
        raise


def _users_models(value: Any) -> Iterator[Model]:
    """Those in a task, where they may be inside lists or spaces of parameters."""
    if isinstance(value, list | tuple):
        for each in value:
            yield from _users_models(each)
    elif isinstance(model := getattr(value, "model", value), Model) and not is_bundled(model.learner):
        yield model


def _identity(value: Any) -> Any:
    """What a task's result depends on, in a form that is the same in every process."""
    if hasattr(value, "identity"):
        return _identity(value.identity)
    if isinstance(value, Mapping):
        return _identity(list(value.items()))
    if isinstance(value, list | tuple):
        return [_identity(each) for each in value]
    return joblib.hash(value) if hasattr(value, "shape") else repr(value)
