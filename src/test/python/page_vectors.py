"""Works out the test vectors of docs/protocol.md from the inputs that the page gives.

Its argument is the page. It says `NAME HEX` for each row of the table, and then `end`.
"""

import json
import re
import struct
import sys
import zlib
from pathlib import Path

import cbor2
from aiocoap import ACK, CHANGED, CON, POST, Message, oscore
from aiocoap.message import Direction
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from grants import (
    CIPHERS,
    SIGNAL_KEY,
    Context,
    Kind,
    Signal,
    decode_signal,
    derive_grant,
    encode_offer,
)
from lines import say


class Spy(oscore.ChaCha20Poly1305):
    """Keeps what aiocoap last gave to the cipher."""

    def encrypt(self, plaintext: bytes, aad: bytes, key: bytes, iv: bytes) -> bytes:
        self.plaintext, self.aad, self.nonce = plaintext, aad, iv
        return bytes(super().encrypt(plaintext, aad, key, iv))


def datagram(protected: Message, kind: int) -> bytes:
    protected.mtype, protected.mid, protected.token = kind, 1, b"\x77"
    return bytes(protected.encode())


def received(data: bytes) -> Message:
    message = Message.decode(data)
    message.direction = Direction.INCOMING
    return message


def exchange(device: Context) -> dict[str, bytes]:
    spy = device.alg_aead = Spy()
    outer, _ = device.protect(Message(code=POST, uri_path=["echo"], payload=b"hi"))
    request = datagram(outer, CON)
    values = {
        "nonce": spy.nonce,
        "AAD": spy.aad,
        "request plaintext": spy.plaintext,
        "request": request,
    }
    server = Context(spy, device.secret, b"", device.sender_id)
    inner, binding = server.unprotect(received(request))
    outer, _ = server.protect(Message(code=CHANGED, payload=inner.payload), binding)
    return values | {"response plaintext": spy.plaintext, "response": datagram(outer, ACK)}


def signal(kind: Kind, ticket: bytes | None = None, title: str | None = None) -> bytes:
    fields = {0: kind.value} | ({1: ticket} if ticket else {})
    payload = cbor2.dumps(({-1: title} if title else {}) | {SIGNAL_KEY: fields})
    assert decode_signal(payload) == Signal(kind, ticket)
    return payload


def export(cipher: int, sender_id: bytes, secret: bytes) -> bytes:
    fields = struct.pack(">BBiB6s32s", 1, 0, cipher, len(sender_id), sender_id, secret)
    return fields + struct.pack(">I", zlib.crc32(fields))


def given(page: str, name: str) -> bytes:
    (printed,) = re.findall(rf"^\| {name} \| `(\w+)` \|$", page, re.MULTILINE)
    return bytes.fromhex(printed)


def with_keys(page: str, base_secret: bytes, offer: bytes, answer: bytes) -> dict[str, bytes]:
    keys = {name: given(page, name) for name in ("device's private key", "server's private key")}
    device, server = map(X25519PrivateKey.from_private_bytes, keys.values())
    offer = cbor2.dumps(cbor2.loads(offer) | {8: device.public_key().public_bytes_raw()})
    answer = cbor2.dumps([*cbor2.loads(answer), {1: server.public_key().public_bytes_raw()}])
    shared = device.exchange(server.public_key())
    grant = derive_grant(base_secret, offer, answer, shared)
    messages = exchange(grant)
    refusal = {-1: "Needs a forward-secret grant", SIGNAL_KEY: {0: 5, 2: 128, 4: True}}
    return keys | {
        "X25519 result": shared,
        "offer with a key": offer,
        "answer with a key": answer,
        "forward-secret grant secret": grant.secret,
        "forward-secret request": messages["request"],
        "forward-secret response": messages["response"],
        "forward secrecy needed": cbor2.dumps(refusal),
    }


def main(page: str) -> None:
    credentials = json.loads(page.split("```json")[1].split("```")[0])
    base_secret = bytes.fromhex(credentials["masterSecret"])
    chacha = CIPHERS["ChaCha20-Poly1305"]
    offer = encode_offer(b"\x01", [chacha, CIPHERS["AES-128-GCM"]])
    # The server's random choices are given nowhere but in the answer itself.
    random, _, _, sender_id = cbor2.loads(given(page, "answer"))
    answer = cbor2.dumps([random, chacha.value, 3600, sender_id])
    grant = derive_grant(base_secret, offer, answer)
    values = {
        "base secret": base_secret,
        "export": export(chacha.value, bytes.fromhex(credentials["senderId"]), base_secret),
        "offer": offer,
        "answer": answer,
        "grant secret": grant.secret,
        "device key": grant.sender_key,
        "server key": grant.recipient_key,
        "common IV": grant.common_iv,
        **exchange(grant),
        "renew": signal(Kind.RENEW),
        "held": signal(Kind.HELD, ticket=bytes(range(1, 9))),
        "blocked": signal(Kind.BLOCKED, title="Blocked"),
        **with_keys(page, base_secret, offer, answer),
    }
    for name, value in values.items():
        say(name, value.hex())
    say("end")


if __name__ == "__main__":
    main(Path(sys.argv[1]).read_text())
