"""Serves a match over HTTP, to terminals and to a web page."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from aiohttp import web
from boards import GameError
from match import Match, NotNow, Seat

LARGEST_REQUEST = 2048
LINGER = 30  # seconds after the end, for players to fetch the results
PAGE = Path(__file__).with_name("web")
HEADERS = {"Content-Security-Policy": "default-src 'self'; img-src data:", "Cache-Control": "no-store"}
Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


@web.middleware
async def errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        response = await handler(request)
    except GameError as error:
        response = web.json_response({"error": str(error)}, status=409 if isinstance(error, NotNow) else 400)
    except web.HTTPException as error:
        response = web.json_response({"error": error.text}, status=error.status)
    response.headers.update(HEADERS)
    return response


async def field(request: web.Request, name: str) -> str:
    try:  # Insisting on JSON also keeps other sites' forms out.
        value = (await request.json())[name] if request.content_type == "application/json" else None
    except (ValueError, LookupError, TypeError, RecursionError):
        value = None
    if not isinstance(value, str):
        raise GameError(f'Send JSON like {{"{name}": "..."}}.')
    return value


def token_of(request: web.Request) -> str:
    return request.headers.get("Authorization", "").removeprefix("Bearer ")


class Routes:
    def __init__(self, match: Match) -> None:
        self.match = match

    def seat(self, request: web.Request) -> Seat:
        if not (seat := self.match.seat(token_of(request))):
            raise web.HTTPUnauthorized(text="You are not in this round. Join first.")
        return seat

    async def page(self, request: web.Request) -> web.StreamResponse:
        return web.FileResponse(PAGE / (request.path[1:] or "index.html"))

    async def join(self, request: web.Request) -> web.Response:
        name = await field(request, "name")
        stays = (await request.json()).get("stays") is True
        return web.json_response({"token": self.match.join(name, token_of(request), stays)})

    async def state(self, request: web.Request) -> web.Response:
        return web.json_response(self.match.view(self.seat(request)))

    async def word(self, request: web.Request) -> web.Response:
        seat, word = self.seat(request), await field(request, "word")
        self.match.require_playing(seat, (await request.json()).get("round"))
        return web.json_response({"message": self.match.game.add(seat.name, word)})

    async def hint(self, request: web.Request) -> web.Response:
        seat, kind = self.seat(request), await field(request, "kind")
        self.match.require_playing(seat)
        # A definition may come from the network, and the others must not wait for it.
        return web.json_response({"message": f"Hint: {await asyncio.to_thread(self.match.game.hint, seat.name, kind)}"})

    async def done(self, request: web.Request) -> web.Response:
        self.match.require_playing(seat := self.seat(request))
        seat.done = True
        return web.json_response({"message": "Waiting for the others."})

    async def again(self, request: web.Request) -> web.Response:
        self.match.play_again(self.seat(request))
        return web.json_response({"message": "" if self.match.phase() == "playing" else "Waiting for the others."})


async def play_rounds(match: Match) -> None:
    """Returns after one round, unless somebody has joined who may want more."""
    while True:
        while match.phase() != "over":
            await asyncio.sleep(0.1)
        print(f"\n{match.game.results()}", flush=True)
        if not match.has_players_for_more():
            break
        print("\nThe players can start another round. Ctrl-C ends the server.", flush=True)
        ended = match.round
        while match.round == ended:
            match.start_again_if_agreed()
            await asyncio.sleep(0.1)
    for _ in range(LINGER):
        await asyncio.sleep(1)
        if match.is_finished():
            break


async def serve(match: Match, host: str, port: int) -> None:
    routes, app = Routes(match), web.Application(middlewares=[errors_as_json], client_max_size=LARGEST_REQUEST)
    app.add_routes(web.get(path, routes.page) for path in ("/", "/page.js", "/page.css"))
    app.add_routes([web.get("/state", routes.state)])
    app.add_routes(web.post(f"/{name}", getattr(routes, name)) for name in ("join", "word", "hint", "done", "again"))
    runner = web.AppRunner(app, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise GameError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
        address = f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}"
        print(
            f"Serving at {address}\nOpen that in a browser, or run: grader play boggle join NAME {address}", flush=True
        )
        await play_rounds(match)
    finally:
        await runner.cleanup()
