"""The server's routes: the client's files, asking for a place, joining, and saving. None gives out anyone's answers."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import PurePosixPath
from typing import TypeVar

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from catwarp.errors import CatwarpError
from catwarp.experiment.web import limits
from catwarp.experiment.web.client_files import MEDIA_TYPES, client_files
from catwarp.experiment.web.entries import EntryBatch, Joining, Message, secret_of
from catwarp.experiment.web.limits import RateLimit, Refused
from catwarp.experiment.web.reception import Reception, say

TIDY_SECONDS = 10.0
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",  # the link holds an ID
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

Handler = Callable[[Request], Awaitable[Response]]
Expected = TypeVar("Expected", bound=Message)


class Routes:
    def __init__(self, reception: Reception) -> None:
        self.reception = reception
        self.files = client_files(reception.online.designs[0]) | {"welcome.json": reception.welcome.encode()}
        # A session has a limit of its own, so that a stranger who shares its address cannot hold it up.
        self.by_address = RateLimit(burst=5000, per_second=100)
        self.by_session = RateLimit(burst=300, per_second=30)
        self.complaints = RateLimit(burst=1, per_second=1 / 60)
        self.saving: set[str] = set()  # the secrets of the sessions that have a request under way
        self.joins = asyncio.Semaphore(2)  # so that a crowd of arrivals leaves threads for saving

    def app(self) -> Starlette:
        routes = [
            Route("/api/place", self._answering(self._place), methods=["POST"]),
            Route("/api/join", self._answering(self._join), methods=["POST"]),
            Route("/api/entries", self._answering(self._save), methods=["POST"]),
            Route("/{name:path}", self._answering(self._file)),
        ]
        return Starlette(routes=routes, lifespan=self._tidying)

    async def _file(self, request: Request) -> Response:
        self.by_address.check(_address(request))
        name = request.path_params["name"] or "index.html"
        content = self.files.get(name) or self.reception.pictures.files.get(name)
        if content is None:
            raise Refused("not found")
        return Response(content, media_type=MEDIA_TYPES[PurePosixPath(name).suffix])

    async def _place(self, request: Request) -> Response:
        self.by_address.check(_address(request))
        joining = await _body(request, Joining)
        async with self.joins:
            has_place = await run_in_threadpool(self.reception.has_a_place, joining.arrival, _address(request))
            is_back = await run_in_threadpool(self.reception.is_back, joining.arrival)
        return JSONResponse({"has_place": has_place} | ({"is_back": True} if is_back else {}))

    async def _join(self, request: Request) -> Response:
        self.by_address.check(_address(request))
        joining = await _body(request, Joining)
        async with self.joins:
            reply = await run_in_threadpool(self.reception.join, joining, _address(request))
        return JSONResponse(reply)

    async def _save(self, request: Request) -> Response:
        secret = secret_of(request.headers.get("Catwarp-Token", ""))
        session = self.reception.register.by_secret.get(secret)
        if session is None:
            self.by_address.check(_address(request))
            raise Refused("unknown session")
        self.by_session.check(secret)
        batch = await _body(request, EntryBatch)
        if secret in self.saving:  # it would take up a thread, only to wait for the first
            raise Refused("too often")
        self.saving.add(secret)
        try:
            return JSONResponse(await run_in_threadpool(self.reception.save, session, batch.entries))
        finally:
            self.saving.remove(secret)

    def _answering(self, handler: Handler) -> Handler:
        async def answer(request: Request) -> Response:
            try:
                response = await handler(request)
            except Refused as refusal:
                response = _refusal(str(refusal), **refusal.details)
            except (OSError, CatwarpError) as error:
                self._complain(error)
                response = _refusal("cannot save")
            response.headers.update(HEADERS)
            return response

        return answer

    def _complain(self, error: Exception) -> None:
        cause = f"{error.strerror}." if isinstance(error, OSError) else str(error)
        if self.complaints.allows(cause):
            say(f"Cannot save in {self.reception.register.data}: {cause} Browsers keep their answers, and try again.")

    @asynccontextmanager
    async def _tidying(self, _: Starlette) -> AsyncIterator[None]:
        task = asyncio.create_task(self._tidy_for_ever())
        yield
        task.cancel()

    async def _tidy_for_ever(self) -> None:
        while True:
            await asyncio.sleep(min(TIDY_SECONDS, 60 * self.reception.online.settings.idle_minutes))
            self.by_address.forget_the_recovered()
            await run_in_threadpool(self.reception.tidy)


async def _body(request: Request, expected: type[Expected]) -> Expected:
    """Read and validate a request's body, within the limits of size and time. It may lack a Content-Length."""
    if int(request.headers.get("Content-Length", 0)) > limits.MAX_REQUEST_BYTES:
        raise Refused("too large")
    body = bytearray()
    try:
        async with asyncio.timeout(limits.REQUEST_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limits.MAX_REQUEST_BYTES:
                    raise Refused("too large")
        return expected.model_validate_json(body)
    except (TimeoutError, ClientDisconnect):
        raise Refused("too slow") from None
    except ValidationError:
        raise Refused("malformed") from None


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


def _refusal(reason: str, **details: float) -> Response:
    return JSONResponse({"refused": reason} | details, limits.STATUSES[reason], {"Connection": "close"})
