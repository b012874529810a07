"""aiocoap's client as it ships, which knows nothing of PRISEC.

use FOLDER                       ->  using
request CON|NON METHOD URI HEX   ->  CODE HEX
option NUMBER URI                ->  CODE HEX, of a POST with that option
together URI HEX HEX             ->  CODE HEX CODE HEX, of two POSTs at once
attempt URI TEXT                 ->  CODE HEX, or error NAME
observe URI                      ->  CODE HEX
next                             ->  CODE HEX, or ended
"""

import asyncio
from collections.abc import AsyncIterator

import aiocoap
from aiocoap.optiontypes import OpaqueOption
from aiocoap.oscore import FilesystemSecurityContext

from lines import commands, report, say

# In seconds. After an empty acknowledgement, aiocoap itself would wait for ever.
PATIENCE = 60


async def main() -> None:
    context = await aiocoap.Context.create_client_context()
    notifications: AsyncIterator[aiocoap.Message]
    async for command in commands():
        match command:
            case ["use", folder]:
                context.client_credentials["coap://*"] = FilesystemSecurityContext(folder)
                say("using")
            case ["request", kind, method, uri, payload]:
                message = aiocoap.Message(
                    code=aiocoap.Code[method],
                    uri=uri,
                    payload=bytes.fromhex(payload),
                    transport_tuning=aiocoap.Reliable() if kind == "CON" else aiocoap.Unreliable(),
                )
                report(await context.request(message).response)
            case ["option", number, uri]:
                message = aiocoap.Message(code=aiocoap.POST, uri=uri)
                message.opt.add_option(OpaqueOption(aiocoap.OptionNumber(int(number)), b"\x08"))
                report(await context.request(message).response)
            case ["together", uri, *payloads]:
                posts = [
                    aiocoap.Message(code=aiocoap.POST, uri=uri, payload=bytes.fromhex(payload))
                    for payload in payloads
                ]
                replies = await asyncio.gather(*(context.request(it).response for it in posts))
                say(*(word for it in replies for word in (it.code.dotted, it.payload.hex())))
            case ["attempt", uri, text]:
                message = aiocoap.Message(code=aiocoap.POST, uri=uri, payload=text.encode())
                try:
                    report(await asyncio.wait_for(context.request(message).response, PATIENCE))
                except (aiocoap.error.Error, TimeoutError) as error:
                    say("error", type(error).__name__)
            case ["observe", uri]:
                request = context.request(aiocoap.Message(code=aiocoap.GET, uri=uri, observe=0))
                notifications = aiter(request.observation)
                report(await request.response)
            case ["next"]:
                if (notification := await anext(notifications, None)) is None:
                    say("ended")
                else:
                    report(notification)
            case _:
                raise ValueError(f"Unknown command {command}")


if __name__ == "__main__":
    asyncio.run(main())
