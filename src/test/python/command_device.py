"""A door on aiocoap as it ships, which reads /commands and also serves /lock.

It takes its context's folder and the gateway's URI, and says `ready` once it observes. Then it says
`fetched ID TEXT` for each command that it confirms, and `called TEXT` for each request.
"""

import asyncio
import sys

import aiocoap
from aiocoap import resource
from aiocoap.credentials import CredentialsMap
from aiocoap.oscore import FilesystemSecurityContext
from aiocoap.oscore_sitewrapper import OscoreSiteWrapper

from lines import commands, say
from stock_server import free_port


class Lock(resource.Resource):
    async def render_put(self, request: aiocoap.Message) -> aiocoap.Message:
        if not request.remote.authenticated_claims:
            raise aiocoap.error.Unauthorized
        say("called", request.payload.decode())
        return aiocoap.Message(code=aiocoap.CHANGED, payload=b"locked")


async def obey(context: aiocoap.Context, uri: str) -> None:
    request = context.request(aiocoap.Message(code=aiocoap.GET, uri=uri, observe=0))
    await request.response
    say("ready")
    async for command in request.observation:
        if command.opt.etag is not None:
            name = command.opt.etag.hex()
            query = "" if command.payload == b"unlock" else "?failed"
            result = aiocoap.Message(code=aiocoap.POST, uri=f"{uri}/{name}{query}", payload=b"done")
            say("fetched", name, command.payload.decode())
            await context.request(result).response


async def main(folder: str, gateway: str) -> None:
    security = FilesystemSecurityContext(folder)
    security.authenticated_claims = ["gateway"]
    site = resource.Site()
    site.add_resource(["lock"], Lock())
    context = await aiocoap.Context.create_server_context(
        OscoreSiteWrapper(site, CredentialsMap({":gateway": security})),
        bind=("127.0.0.1", free_port()),
        transports=["oscore", "udp6"],
    )
    context.client_credentials["coap://*"] = security
    obeying = asyncio.create_task(obey(context, f"{gateway}/commands"))
    async for _ in commands():
        pass
    obeying.cancel()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
