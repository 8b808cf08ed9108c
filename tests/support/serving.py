"""`agentdebt serve` as a process of its own, and GitHub's deliveries to it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import requests
from scripted_github import signature_of
from studies import wait_until

SECRET = "It's a Secret to Everybody"


class Service:
    def __init__(self, folder, github, endpoint):
        self.folder, self.github, self.endpoint = folder, github, endpoint

    def start(self):
        with (log := self.folder / "log").open("w") as stream:
            self.process = subprocess.Popen(
                [Path(sys.executable).with_name("agentdebt"), "serve", "study.yaml", "--port", "0"],
                cwd=self.folder,
                env=os.environ | {"GITHUB_WEBHOOK_SECRET": SECRET, "SCRIPTED_TOKEN": "token"},
                stderr=stream,
            )
        wait_until(lambda: "Listening" in log.read_text() or self.process.poll() is not None)
        self.url = re.search(r"Listening at (\S+)/webhook|$", log.read_text())[1]
        assert self.url, log.read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()
        wait_until(self.is_gone, 60)  # A warm Python outlives its stand-in a little.

    def is_gone(self):
        try:
            self.counts()
        except requests.ConnectionError:
            return True
        return False

    def send(self, body, signature=None, event="pull_request", **headers):
        signature = signature or signature_of(body, SECRET)
        headers |= {"X-Hub-Signature-256": signature, "X-GitHub-Event": event}
        return requests.post(f"{self.url}/webhook", body, headers=headers, timeout=10).status_code

    def open(self, number, code="tmp2 = ferry.berth", repository="Acme/Shop"):
        self.github.pull(number, state="open")
        patch = f"@@ -40,2 +40,4 @@\n a = {number}\n+{code}\n+b = 2\n c = 3"
        files = [
            {"filename": "logo.png"},
            {"filename": "x.png"},
            {"filename": "a.py", "patch": patch},
        ]
        self.github.files[number] = files
        return self.send(event("opened", number, repository))

    def counts(self):
        return requests.get(f"{self.url}/health", timeout=10).json()

    def settle(self):
        wait_until(lambda: not self.counts()["open"], 120)


def event(action, number, repository="Acme/Shop", **pull):
    about = {"repository": {"full_name": repository}, "pull_request": {"number": number} | pull}
    return json.dumps({"action": action} | about).encode()
