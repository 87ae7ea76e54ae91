"""Many independent tasks: in parallel, with progress, and without losing finished work.

A task is a tuple of arguments. An object in a task may have an `identity`: the parts of it that results depend on.
"""

import pickle
import sys
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import joblib
import numpy as np

from catwarp import __version__
from catwarp.errors import CatwarpError
from catwarp.plumbing.cluster import on_cluster
from catwarp.plumbing.files import checksum, read_checked, write_checked
from catwarp.plumbing.garbage import collect_less_often
from catwarp.plumbing.output import Output
from catwarp.plumbing.progress import with_progress

Result = TypeVar("Result")
Task = tuple[Any, ...]


@dataclass(frozen=True)
class UsersCode:
    """In an identity, this stands for one loading of a user's code. Nothing can tell whether the next is the same."""

    edition: str


@dataclass(frozen=True)
class Workers:
    """Where tasks run: `jobs` processes here (-1 for all cores), or the Dask cluster at `scheduler`."""

    jobs: int = 1
    scheduler: str | None = None
    output: Output | None = None  # finished tasks wait in its folder until the whole command has succeeded

    def __post_init__(self) -> None:
        if self.jobs != -1 and not 1 <= self.jobs <= 1024:
            raise CatwarpError(f"jobs is {self.jobs}. Give a number from 1 to 1024, or -1 for all cores.")

    def map(self, function: Callable[..., Result], tasks: Sequence[Task], label: str) -> Iterator[Result]:
        """`function(*task)` for each task, in order. Results never depend on where they ran."""
        editions = _of_each_argument(_editions, tasks)
        files = self._task_files(function, tasks, editions)
        finished = {file for file in files if file and read_checked(file)}  # any other task is simply done again
        waiting = [task for task, file in zip(tasks, files, strict=True) if file not in finished]
        if finished:
            print(f"{label}: continuing after {len(tasks) - len(waiting)} finished of {len(tasks)}", file=sys.stderr)
        all_editions = sorted({edition for of_task in editions for own in of_task for edition in own})
        with _saying_how_to_continue(any(files)), closing(self._run(function, waiting, all_editions)) as fresh_results:
            for file in with_progress(files, len(tasks), label):
                if file and file in finished:
                    yield pickle.loads(read_checked(file))
                    continue
                result = _next_result(fresh_results)
                if file:
                    write_checked(file, pickle.dumps(result))
                yield result
            next(fresh_results, None)  # lets joblib finish

    def _run(
        self, function: Callable[..., Result], tasks: list[Task], editions: list[str]
    ) -> Generator[Result, None, None]:
        if self.scheduler:
            return on_cluster(self.scheduler, function, tasks)
        # joblib keeps its workers, with all that they imported, until `initargs` change. So edited code gets new ones.
        parallel = joblib.Parallel(
            self.jobs, return_as="generator", batch_size=1, initializer=_start_worker, initargs=(editions,)
        )
        return parallel(joblib.delayed(function)(*task) for task in tasks)

    def _task_files(
        self, function: Callable[..., Any], tasks: Sequence[Task], editions: list[list[set[str]]]
    ) -> list[Path | None]:
        """None where the result is not to be kept."""
        if self.output is None:
            return [None] * len(tasks)
        names = [repr((__version__, function.__qualname__, own)) for own in _of_each_argument(_digest, tasks)]
        return [
            None if any(own) else self.output.task_file(checksum(name.encode())[:32])
            for name, own in zip(names, editions, strict=True)
        ]


@contextmanager
def _saying_how_to_continue(results_are_kept: bool) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if results_are_kept:
            print("Interrupted. Give the same command to continue.", file=sys.stderr)
        raise


def _parts(value: Any) -> Iterator[Any]:
    """All that a task's result depends on, as plain values and arrays."""
    if hasattr(value, "identity"):
        yield from _parts(value.identity)
    elif isinstance(value, Mapping):
        yield from _parts(list(value.items()))
    elif isinstance(value, list | tuple):
        yield len(value)  # so that ([1], 2) differs from ([1, 2],)
        for each in value:
            yield from _parts(each)
    else:
        yield value


def _of_each_argument(find: Callable[[Any], Result], tasks: Sequence[Task]) -> list[list[Result]]:
    """Tasks share most of their arguments, so each is looked at just once."""
    arguments = {id(argument): argument for task in tasks for argument in task}
    found = {key: find(argument) for key, argument in arguments.items()}
    return [[found[id(argument)] for argument in task] for task in tasks]


def _digest(value: Any) -> str:
    return checksum(" ".join(map(_as_text, _parts(value))).encode())


def _as_text(part: Any) -> str:
    """The same in every process, and for an array that was saved and loaded again, however it lies in memory."""
    if isinstance(part, np.ndarray):
        content = repr(part.tolist()).encode() if part.dtype.hasobject else part.tobytes()
        return f"{part.dtype.str}{part.shape}{checksum(content)}"
    return joblib.hash(part) if hasattr(part, "shape") else repr(part)


def _editions(value: Any) -> set[str]:
    """Of the users' code in it."""
    return {part.edition for part in _parts(value) if isinstance(part, UsersCode)}


def _start_worker(editions: list[str]) -> None:
    collect_less_often()


def _next_result(results: Iterator[Result]) -> Result:
    try:
        return next(results)
    except Exception as error:
        if type(error).__name__ in ("TerminatedWorkerError", "KilledWorker"):  # joblib's and Dask's
            raise CatwarpError(
                "A worker died, perhaps for lack of memory. Give the same command to continue."
            ) from error
        raise
