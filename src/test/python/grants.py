"""The contexts, grants and signals of docs/protocol.md, without any networking."""

import json
import os
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import cbor2
from aiocoap import oscore
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from speck_gcm import SpeckGcm

CIPHERS: dict[str, oscore.AeadAlgorithm] = {
    "AES-128-GCM": oscore.A128GCM(),
    "AES-192-GCM": oscore.A192GCM(),
    "AES-256-GCM": oscore.A256GCM(),
    "AES-CCM-16-64-128": oscore.AES_CCM_16_64_128(),
    "AES-CCM-16-64-256": oscore.AES_CCM_16_64_256(),
    "ChaCha20-Poly1305": oscore.ChaCha20Poly1305(),
    "SPECK128-128-GCM": SpeckGcm(-65621, 16),
    "SPECK128-192-GCM": SpeckGcm(-65622, 24),
    "SPECK128-256-GCM": SpeckGcm(-65623, 32),
}
SIGNAL_KEY = "tag:ubipri.org,2026:prisec"
REPLAY_WINDOW = 1024


class Context(oscore.CanProtect, oscore.CanUnprotect, oscore.SecurityContextUtils):
    """An OSCORE context that lives in memory only."""

    hashfun = SHA256()
    echo_recovery = None

    def __init__(
        self,
        cipher: oscore.AeadAlgorithm,
        secret: bytes,
        sender_id: bytes,
        recipient_id: bytes = b"",
        salt: bytes = b"",
        id_context: bytes | None = None,
    ) -> None:
        self.alg_aead = cipher
        self.secret = secret
        self.sender_id = sender_id
        self.recipient_id = recipient_id
        self.id_context = id_context
        self.sender_sequence_number = 0
        self.recipient_replay_window = oscore.ReplayWindow(REPLAY_WINDOW, lambda: None)
        self.recipient_replay_window.initialize_empty()
        self.derive_keys(salt, secret)

    def post_seqnoincrease(self) -> None:
        """aiocoap calls this between taking a sequence number and using it."""


class BaseContext(Context):
    """The context in a credentials file. Its counter is in a file beside that one."""

    def __init__(self, file: Path) -> None:
        values = json.loads(file.read_text())
        super().__init__(
            CIPHERS[values["cipher"]],
            bytes.fromhex(values["masterSecret"]),
            bytes.fromhex(values["senderId"]),
            bytes.fromhex(values["recipientId"]),
            bytes.fromhex(values["masterSalt"]),
            bytes.fromhex(values["idContext"]) if "idContext" in values else None,
        )
        self.counter = file.with_suffix(".next")
        if self.counter.exists():
            self.sender_sequence_number = int(self.counter.read_text())

    def post_seqnoincrease(self) -> None:
        # A crash can leave this empty, which stops the next start rather than repeat a number.
        with self.counter.open("w") as out:
            print(self.sender_sequence_number, file=out, flush=True)
            os.fsync(out.fileno())


def encode_offer(nonce: bytes, ciphers: list[oscore.AeadAlgorithm], floor: int = 0) -> bytes:
    offer: dict[int, object] = {1: nonce, 2: [cipher.value for cipher in ciphers]}
    return cbor2.dumps((offer | {7: floor}) if floor else offer)


def derive_grant(base_secret: bytes, offer: bytes, answer: bytes, shared: bytes = b"") -> Context:
    """`shared` is the result of the key exchange, if there was one."""
    _random, cose_id, _lifetime, sender_id, *_ = cbor2.loads(answer)
    offered = cbor2.loads(offer)
    if cose_id not in offered[2]:
        raise ValueError(f"Cipher {cose_id} was not offered")
    cipher = next(known for known in CIPHERS.values() if known.value == cose_id)
    if 8 * cipher.key_bytes < offered.get(7, 0):
        raise ValueError(f"Cipher {cose_id} is under this device's floor")
    info = cbor2.dumps(["PRISEC-GRANT-2" if shared else "PRISEC-GRANT-1", offer, answer])
    return Context(cipher, HKDF(SHA256(), 32, None, info).derive(base_secret + shared), sender_id)


class Kind(IntEnum):
    RENEW = 1
    HELD = 2
    LOST = 3
    BLOCKED = 4
    FLOOR = 5


@dataclass(frozen=True)
class Signal:
    kind: Kind
    ticket: bytes | None = None
    floor: int | None = None


def decode_signal(payload: bytes) -> Signal | None:
    """None for problem details that are a resource's own."""
    try:
        fields = cbor2.loads(payload)[SIGNAL_KEY]
        return Signal(Kind(fields[0]), fields.get(1), fields.get(2))
    except (cbor2.CBORDecodeError, LookupError, TypeError, ValueError):
        return None
