"""A real javac, kept running, as the judge of what is Java."""

import subprocess
from base64 import b64encode
from codecs import BOM_UTF8
from pathlib import Path


class Javac:
    def __init__(self, home):
        program = Path(__file__).with_name("JavacVerdicts.java")
        light = "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xss64m"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = subprocess.Popen([home / "bin/java", *light, program], **pipes)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate()

    def errors(self, source, version=25, compiling=False):
        """Returns the codes of those that its parser finds, or with `compiling` of all."""
        text = b64encode(source.removeprefix(BOM_UTF8))
        self._process.stdin.write(
            b"%s %d %s\n" % (b"compile" if compiling else b"parse", version, text)
        )
        self._process.stdin.flush()
        answer = self._process.stdout.readline()
        assert answer, "javac has stopped"
        return set(answer.decode().split())
