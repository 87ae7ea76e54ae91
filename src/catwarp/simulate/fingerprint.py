"""What a learner's numbers depend on, so that nothing computed before an edit is used after it."""

import dis
import hashlib
import re
import secrets
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import joblib
from numba.extending import is_jitted

READS_FROM_OUTSIDE = re.compile(r"(^|_)(open|load|read(?!y)|import|fetch)|from(txt|file)|environ|getenv|memmap|File$")


def is_bundled(learner: type) -> bool:
    return learner.__module__.startswith("catwarp.")


def is_users_module(name: str | None) -> bool:
    """Whether the user may edit it, unlike Python's own modules, installed packages and catwarp."""
    module = sys.modules.get(name or "")
    if module is None or name == "__main__":
        return True
    file = getattr(module, "__file__", None)
    if not file or module.__name__.partition(".")[0] == "catwarp":
        return False
    is_installed = {"site-packages", "dist-packages"} & set(Path(file).parts)
    return not is_installed and not Path(file).is_relative_to(sysconfig.get_path("stdlib"))


@cache
def bundled_digest(learner: type) -> str:
    """Of the files that hold a bundled learner and the compiled functions that it calls."""
    digest = hashlib.sha256(learner.__qualname__.encode())
    waiting = [each for base in learner.__mro__ for each in vars(base).values() if isinstance(each, FunctionType)]
    seen = set()
    while waiting:
        function = waiting.pop()
        if function not in seen:
            seen.add(function)
            digest.update(Path(function.__code__.co_filename).read_bytes())
            named: Iterator[Any] = (function.__globals__.get(name) for name in function.__code__.co_names)
            waiting += [each.py_func for each in named if is_jitted(each)]
    return digest.hexdigest()


def identity_of(learner: type) -> str:
    """Equal in two runs only if the learner must give the same numbers in both."""
    if is_bundled(learner):
        return bundled_digest(learner)
    found = Fingerprint(learner)
    return found.digest if found.is_complete else secrets.token_hex()


class Fingerprint:
    """Of a user's learner: its code, and the present value of everything that the code names, wherever it came from."""

    def __init__(self, learner: type) -> None:
        self.is_complete = True  # not if the learner may read a file as it runs, or names what cannot be hashed
        self.compiled_helpers: list[Any] = []  # each after those that it calls
        self._seen: dict[int, Any] = {}
        self.digest = hashlib.sha256(repr(self._describe(learner, set())).encode()).hexdigest()

    def _describe(self, value: Any, names: set[str]) -> Any:
        """`names` are those in the code that led here; they say which of a module's attributes matter."""
        if value is None or isinstance(value, str | bytes | int | float | complex):
            return value
        if isinstance(value, list | tuple):
            return [self._describe(each, names) for each in value]
        if isinstance(value, set | frozenset):
            return sorted(repr(self._describe(each, names)) for each in value)
        if isinstance(value, Mapping):
            return self._describe(list(value.items()), names)
        if isinstance(value, ModuleType):
            return value.__name__, self._attributes(value, names)
        if id(value) in self._seen:
            return "as above"
        self._seen[id(value)] = value  # kept, so that its id is not given to another
        return self._describe_object(value, names)

    def _describe_object(self, value: Any, names: set[str]) -> Any:
        if isinstance(value, CodeType):
            return value.co_code, value.co_names, self._describe(value.co_consts, names)
        if isinstance(value, type | FunctionType) and not is_users_module(value.__module__):
            return value.__module__, value.__qualname__
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, type):
            own = {name: each for name, each in vars(value).items() if callable(each) or not name.startswith("__")}
            return self._describe([value.__name__, value.__bases__, own], names)
        if isinstance(value, MethodType):
            return self._describe([value.__func__, value.__self__], names)
        if isinstance(value, property):
            return self._describe(value.fget, names)
        if isinstance(value, partial):
            return self._describe([value.func, value.args, value.keywords], names)
        if hasattr(value, "__wrapped__"):  # a static method, or a cached or compiled function
            described = self._describe(value.__wrapped__, names)
            if is_jitted(value) and is_users_module(value.py_func.__module__):
                self.compiled_helpers.append(value)
            return described
        if is_users_module(type(value).__module__) and hasattr(value, "__dict__"):
            return self._describe([type(value), vars(value)], names)
        try:
            return joblib.hash(value)
        except Exception:  # pickling can fail in any way
            self.is_complete = False
            return id(value)

    def _function(self, function: FunctionType) -> Any:
        codes = list(_with_inner_code(function.__code__))
        names = {name for code in codes for name in code.co_names}
        imports = any(step.opname == "IMPORT_NAME" for code in codes for step in dis.get_instructions(code))
        if imports or any(map(READS_FROM_OUTSIDE.search, names)):
            self.is_complete = False
        used = {name: function.__globals__[name] for name in sorted(names & function.__globals__.keys())}
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        return self._describe(
            [function.__code__, function.__defaults__, function.__kwdefaults__, used, enclosed], names
        )

    def _attributes(self, module: ModuleType, names: set[str]) -> Any:
        """All of a user's module, since any code may be handed it; of a library, only what is named."""
        contents = vars(module)
        if is_users_module(module.__name__):
            if id(module) in self._seen:
                return "as above"
            self._seen[id(module)] = module
            return self._describe({name: each for name, each in contents.items() if not name.startswith("__")}, names)
        named = sorted(names & contents.keys())
        return [self._describe(contents[name], names - {name}) for name in named if not callable(contents[name])]


def _with_inner_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner_code(constant)
