"""POST to someone else's server: only to an address that is allowed, and for a bounded time."""

import asyncio
import functools
import ipaddress
import socket
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import httpx
from django.conf import settings
from django.utils.translation import gettext as _

TIMEOUT = 20.0  # Seconds for the whole of one request, so that a trickling reply cannot stretch it.
AT_ONCE = 4
LONGEST_REPLY = 64 * 1024
# IPv6 ranges whose last 32 bits are an IPv4 address that the packet goes on to.
_CARRYING_IPV4 = [ipaddress.ip_network(net) for net in ("::ffff:0:0/96", "64:ff9b::/96")]

Message = Callable[[], tuple[dict[str, str], bytes]]  # Its headers and body, signed as it leaves.


@dataclass(frozen=True)
class Reply:
    status: int = 0
    error: str = ""
    retry_after: str = ""


def allowed(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if any(ip in network for network in _CARRYING_IPV4):
        ip = ipaddress.IPv4Address(int(ip) % 2**32)
    elif isinstance(ip, ipaddress.IPv6Address):
        ip = ip.sixtofour or ip
    local = ip.is_multicast or ip.is_reserved or getattr(ip, "is_site_local", False)
    return (ip.is_global and not local) or any(ip in network for network in settings.WEBHOOK_NETWORKS)


def url_problem(text: str) -> str:
    """What can be told from the text. A name is checked each time it is looked up."""
    try:
        url = httpx.URL(text)
        sound = (
            url.scheme in ("http", "https") and url.host and not url.userinfo and 0 < (url.port or 80) < 2**16
        )
    except (httpx.InvalidURL, ValueError):
        sound = False
    if not sound:
        return _("Type an address like https://payroll.example.org/hook, with no user name in it.")
    with suppress(ValueError):
        if not allowed(url.host):
            return _("%(host)s is not public. Allow its range in COUNTERFOIL_WEBHOOK_NETWORKS.") % {
                "host": url.host
            }
    return ""


def post_all(url: str, messages: list[Message]) -> list[Reply | None]:
    """A reply for each; None for those not begun within TIMEOUT. So it takes at most twice that."""
    return asyncio.run(_post_all(httpx.URL(url), messages))


async def _post_all(url: httpx.URL, messages: list[Message]) -> list[Reply | None]:
    last_start, turns = time.monotonic() + TIMEOUT, asyncio.Semaphore(AT_ONCE)
    try:
        looking = asyncio.get_running_loop().getaddrinfo(url.raw_host.decode(), None, type=socket.SOCK_STREAM)
        found = await asyncio.wait_for(looking, TIMEOUT / 2)
    except (OSError, UnicodeError):
        return [Reply(error="The name was not found")] * len(messages)
    if not (addresses := [address for *_, (address, *_) in found if allowed(str(address))]):
        return [Reply(error="Not a public address, and not in COUNTERFOIL_WEBHOOK_NETWORKS")] * len(messages)

    async def in_turn(message: Message) -> Reply | None:
        async with turns:
            return await _post(client, url, addresses, message) if time.monotonic() < last_start else None

    timeout = httpx.Timeout(None, connect=TIMEOUT / 2)  # So that there is time to try another address.
    # No proxy from the environment: it would make its own look-up.
    async with httpx.AsyncClient(verify=_trust(), trust_env=False, timeout=timeout) as client:
        return await asyncio.gather(*map(in_turn, messages))


async def _post(client: httpx.AsyncClient, url: httpx.URL, addresses: list, message: Message) -> Reply:
    reply, (headers, body) = Reply(error="No answer in time"), message()
    headers["Host"] = url.netloc.decode()
    name = {"sni_hostname": url.raw_host.decode()}
    post = functools.partial(client.stream, "POST", headers=headers, content=body, extensions=name)
    with suppress(TimeoutError):
        async with asyncio.timeout(TIMEOUT):
            for address in addresses:
                # To the very address that was checked, so the name cannot change its answer in between.
                to = url.copy_with(host=address)
                try:
                    async with post(to) as answer:
                        reply = Reply(answer.status_code, retry_after=answer.headers.get("Retry-After", ""))
                        await _read_out(answer)
                    break
                except Exception as error:  # Not only httpx's own: a nonsense Location raises another kind.
                    if not reply.status:
                        reply = Reply(error=f"{type(error).__name__}: {error}".rstrip(": "))
                    if not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
                        break
    return reply


async def _read_out(answer: httpx.Response) -> None:
    """Only so that the connection can be kept."""
    async for _chunk in answer.aiter_raw():
        if answer.num_bytes_downloaded > LONGEST_REPLY:
            break


_trust = functools.cache(ssl.create_default_context)
