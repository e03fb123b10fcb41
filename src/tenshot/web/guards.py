"""Keeping the page and other sites apart."""

from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"

# FastAPI reports each request to any OpenTelemetry provider that the process or OTEL_* sets up.
NO_TELEMETRY = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}

# Gradio's template names other hosts for fonts and scripts. With this, the browser asks none.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; frame-ancestors 'self'"


def _with_policy(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def stamp(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("Content-Security-Policy", _POLICY)
            await send(message)

        await app(scope, receive, stamp)

    return guarded


MIDDLEWARE = [
    # A site that points its own name at this computer must not read the page.
    Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"]),
    Middleware(_with_policy),
]
