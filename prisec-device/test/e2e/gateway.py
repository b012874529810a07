"""The packaged gateway on loopback, with its command line and its admin API."""

import json
import os
import re
import subprocess
import time
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]

# A gateway promises to run nothing beyond three seconds from now. The rest is a margin.
DOUBT_SECONDS = 5


class Gateway:
    def __init__(self, folder: Path, settings: str) -> None:
        self._folder = folder
        self._environment = os.environ | {
            "PRISEC_HOME": str(folder / "home"),
            "PRISEC_JAVA_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
            "PRISEC_CLASS_ARCHIVE": "off",
        }
        self._http = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self._http_port = self.port = 0
        self._token = self.command("gateway", "token", "create", "test", "--role", "admin").strip()
        self.configure(settings)
        self.start()

    @property
    def uri(self) -> str:
        return f"coap://127.0.0.1:{self.port}"

    def command(self, *arguments: str | Path) -> str:
        return subprocess.check_output(
            [ROOT / "prisec", *arguments], env=self._environment, text=True
        )

    def start(self) -> None:
        """Takes any free ports at first, and the same CoAP port from then on."""
        with (self._folder / "gateway.log").open("a") as log:
            self._process = subprocess.Popen(
                [ROOT / "prisec", "gateway", "--coap-port", str(self.port), "--http-port", "0"],
                env=self._environment,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        assert self._process.stdout is not None
        for line in self._process.stdout:
            if address := re.search(r"(coap|http)://[^/\s]+:(\d+)", line):
                setattr(self, "port" if address[1] == "coap" else "_http_port", int(address[2]))
            if "is ready" in line:
                return
        raise AssertionError(f"The gateway did not start; see {self._folder / 'gateway.log'}")

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def crash(self) -> None:
        """Returns once a new request can be shown not to have reached the dead gateway."""
        self.kill()
        time.sleep(DOUBT_SECONDS)

    def stop(self) -> None:
        self._process.terminate()
        self._process.wait(60)

    def configure(self, settings: str) -> None:
        """The gateway notices within a few seconds."""
        (self._folder / "home/gateway.yaml").write_text(settings)

    def _call(self, method: str, path: str, body: bytes | dict[str, object]) -> bytes:
        is_text = isinstance(body, bytes)
        request = urllib.request.Request(
            f"http://127.0.0.1:{self._http_port}/api/v1/devices{path}",
            body if isinstance(body, bytes) else json.dumps(body).encode(),
            {
                "Authorization": f"Bearer {self._token}",
                "Content-Type": "text/plain; charset=utf-8" if is_text else "application/json",
            },
            method=method,
        )
        with self._http.open(request, timeout=60) as response:
            return bytes(response.read())

    def enrol(self, device: str, base_cipher: str, ciphers: list[str]) -> None:
        place = {"level": "basic", "environment": "private"}
        self._call("POST", "", {"id": device, "cipher": base_cipher, "ciphers": ciphers, **place})

    def export(self, device: str) -> bytes:
        files = json.loads(self._call("POST", f"/{device}/export", {"format": "c"}))["files"]
        return str(files["provisioning.txt"]).encode()

    def allow(self, device: str, ciphers: list[str]) -> None:
        self._call("PATCH", f"/{device}", {"ciphers": ciphers})

    def move(self, device: str, level: str, environment: str) -> None:
        self._call("PUT", f"/{device}/context", {"level": level, "environment": environment})

    def send_command(self, device: str, payload: bytes) -> str:
        """Returns its id."""
        return str(json.loads(self._call("POST", f"/{device}/commands?ttl=5m", payload))["id"])

    def outcome_of(self, device: str, command: str) -> tuple[str, str | None]:
        """Its state, and the device's result."""
        shown = json.loads(self._call("GET", f"/{device}/commands/{command}", b""))
        return shown["state"], shown.get("result")

    def put_inbox(self, device: str, value: bytes) -> None:
        self._call("PUT", f"/{device}/inbox", value)
