"""Runs the agents' own programs under a private home, in a network namespace that has only loopback."""

import json
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from harness import SKILLDB, Json


def leave_network() -> None:
    """Starts this script again where nothing but its own servers can be reached."""
    if "SKILLDB_NO_NETWORK" not in os.environ:
        command = ["unshare", "--net", "--map-root-user", sys.executable, *sys.argv]
        os.execvpe("unshare", command, os.environ | {"SKILLDB_NO_NETWORK": "1"})
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


class Home:
    """A user's home folder, with one project in it."""

    def __init__(self, folder: Path, programs: Path) -> None:
        self.folder, self.project = folder, folder / "project"
        self.project.mkdir(parents=True)
        node = Path(shutil.which("node") or "/usr/bin/node").parent
        self.environment = {
            "HOME": str(folder),
            "PATH": f"{SKILLDB.parent}:{programs}:{node}:/usr/bin:/bin",
            "HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")),
        }

    def run(self, *command: str | Path, stdin: str = "", **variables: str) -> str:
        """Both of its streams, whatever its exit status."""
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.environment | variables,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        return done.stdout + done.stderr

    def json(self, *command: str | Path) -> Any:
        return json.JSONDecoder().raw_decode(self.run(*command))[0]

    def ask_codex(self, method: str, params: Json) -> Any:
        """One request to Codex's app server."""
        hello = {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "check", "version": "1"}}}
        lines = [hello, {"method": "initialized"}, {"id": 2, "method": method, "params": params}]
        pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
        with subprocess.Popen(
            ["codex", "app-server"], cwd=self.project, env=self.environment, stdin=pipe, stdout=pipe, stderr=quiet
        ) as server:
            assert server.stdin and server.stdout
            server.stdin.write("".join(json.dumps(line) + "\n" for line in lines).encode())
            server.stdin.flush()
            return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)["result"]

    def first_request(self, agent: str, prompt: str) -> str:
        """What a client sends its model for a prompt, by the setting that it documents for another provider."""
        with stand_in_model() as (address, bodies):
            if agent == "claude":
                self.run("claude", "-p", prompt, ANTHROPIC_BASE_URL=address, ANTHROPIC_API_KEY="stand-in")
            else:
                provider = {"COPILOT_PROVIDER_BASE_URL": address, "COPILOT_MODEL": "stand-in"}
                self.run("copilot", "-p", prompt, COPILOT_OFFLINE="true", **provider)
        return "\n".join(strings(max(bodies, key=lambda body: len(str(body)))))


def strings(value: Any) -> Iterator[str]:
    """Every string in a JSON value."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


@contextmanager
def stand_in_model() -> Iterator[tuple[str, list[Json]]]:
    """A server that keeps each request, and answers with an error so that the client stops."""
    bodies: list[Json] = []

    class Recorder(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_error(400)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", bodies
        server.shutdown()
