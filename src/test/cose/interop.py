"""Exchanges sealed data with pycose in each registered cipher. Arguments: the prisec command."""

import base64
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import cbor2
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from pycose import algorithms, headers
from pycose.keys import SymmetricKey
from pycose.messages import CoseMessage, Enc0Message

# Name, COSE id, key bytes and nonce bytes, from RFC 9053.
CIPHERS = [
    ("AES-128-GCM", 1, 16, 12),
    ("AES-192-GCM", 2, 24, 12),
    ("AES-256-GCM", 3, 32, 12),
    ("AES-CCM-16-64-128", 10, 16, 13),
    ("AES-CCM-16-64-256", 11, 32, 13),
    ("ChaCha20-Poly1305", 24, 32, 12),
]


@algorithms.CoseAlgorithm.register_attribute()
class ChaCha(algorithms.CoseAlgorithm):
    """The one registered cipher that pycose lacks."""

    identifier = 24
    fullname = "CHACHA20_POLY1305"

    @classmethod
    def encrypt(cls, key: SymmetricKey, nonce: bytes, data: bytes, aad: bytes) -> bytes:
        return ChaCha20Poly1305(key.k).encrypt(nonce, data, aad)

    @classmethod
    def decrypt(cls, key: SymmetricKey, nonce: bytes, ciphertext: bytes, aad: bytes) -> bytes:
        return ChaCha20Poly1305(key.k).decrypt(nonce, ciphertext, aad)


def prisec(*arguments: str, data: bytes = b"") -> bytes:
    command = [*sys.argv[1:], *arguments]
    return subprocess.run(
        command, input=data, stdout=subprocess.PIPE, check=True, timeout=120
    ).stdout


def require(condition: bool, what: str) -> None:
    if not condition:
        sys.exit(f"Failed: {what}")


def exchange(keys: Path, cipher: tuple[str, int, int, int], data: bytes, aad: str) -> None:
    name, alg, key_bytes, nonce_bytes = cipher
    jwk = json.loads(keys.read_text())["keys"][0]
    kid = jwk["kid"].encode()
    hkdf = HKDF(SHA256(), key_bytes, salt=None, info=cbor2.dumps(["PRISEC-COSE-1", alg]))
    key = SymmetricKey(k=hkdf.derive(base64.urlsafe_b64decode(jwk["k"] + "=")))
    options = ["--keys", str(keys), "--aad", aad]

    ours = CoseMessage.decode(prisec("seal", "--cipher", name, *options, data=data))
    ours.key = key
    ours.external_aad = aad.encode()
    require(ours.phdr[headers.Algorithm].identifier == alg, f"{name} has its id")
    require(ours.uhdr[headers.KID] == kid, f"{name} names its key")
    require(ours.decrypt() == data, f"pycose opens {name}")

    theirs = Enc0Message(
        phdr={headers.Algorithm: alg, headers.ContentType: 42},
        uhdr={headers.IV: os.urandom(nonce_bytes), headers.KID: kid},
        payload=data,
        external_aad=aad.encode(),
        key=key,
    )
    require(prisec("open", *options, data=theirs.encode()) == data, f"PRISEC opens {name}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        keys = Path(folder, "keys.json")
        prisec("keygen", "--out", str(keys))
        for cipher in CIPHERS:
            exchange(keys, cipher, b"21.5", aad="")
            exchange(keys, cipher, os.urandom(65_535), aad="readings/7")
            print(f"{cipher[0]}: each opens the other's")


if __name__ == "__main__":
    main()
