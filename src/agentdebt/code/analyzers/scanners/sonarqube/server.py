"""A private SonarQube: on loopback, unprivileged, and gone afterwards with all its data."""

import os
import pwd
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import requests

from agentdebt.code.analyzers.scanners import java
from agentdebt.code.analyzers.scanners.sonarqube.api import SonarApi
from agentdebt.core.runtime import clock, tools
from agentdebt.core.runtime.processes import started
from agentdebt.core.runtime.user_messages import UserError

# The last version whose analyzers are under the LGPL.
APPLICATION = tools.Artifact(
    "org.sonarsource.sonarqube:sonar-application:9.9.8.100196:zip",
    "07d9100c95e5c19f1785c0e9ffc7c8973ce3069a568d2500146a5111b6e966cd",
)

_LOOPBACK = "127.0.0.1"
_START_SECONDS = 900
_QUICK = "-XX:TieredStopAtLevel=1"
_SMALL = f"{_QUICK} -XX:+UseSerialGC"  # This collector takes memory only as it is needed.


@contextmanager
def private_server(pause: Callable[[float], None] = time.sleep) -> Iterator[SonarApi]:
    """Start a server, and yield a client of it. `pause` is called to wait while it starts."""
    with tempfile.TemporaryDirectory(prefix="agentdebt-sonarqube-") as folder:
        home, jdk = Path(folder, "home"), Path(folder, "java")
        _lay_out(home, jdk)
        address = _configure(home / "conf/sonar.properties")
        with (
            Path(folder, "output").open("wb") as output,
            started(
                [jdk / "bin/java", "-Xmx32m", _QUICK, "-jar", *home.glob("lib/sonar-app*.jar")],
                cwd=home,
                env=java.VARIABLES | {"HOME": folder},
                stdout=output,
                stderr=output,
                **_unprivileged(Path(folder)),
            ) as server,
        ):
            if not _comes_up(address, server, pause):
                raise UserError(
                    f"the private SonarQube did not start ({_first_error(Path(folder))}); it needs "
                    f"3 GB of memory, and 1 GB in {tempfile.gettempdir()}, where any user must be "
                    "able to run programs (TMPDIR moves that)"
                )
            yield _sign_in(address)


def _lay_out(home: Path, jdk: Path) -> None:
    """Copy SonarQube and its JDK: it writes to its home, and root's cache is closed to others."""
    shutil.copytree(java.install(APPLICATION), home, copy_function=_link)
    for plugin in home.glob("lib/extensions/*.jar"):
        if not plugin.name.startswith("sonar-java-plugin"):  # Others only slow every start.
            plugin.unlink()
    prefix = jdk.with_name("environment")
    installed = tools.install(java.ENVIRONMENT)
    shutil.copytree(installed / "lib", prefix / "lib", symlinks=True, copy_function=_link)
    jdk.symlink_to(prefix / "lib/jvm")


def _link(source: str, target: str) -> None:
    with suppress(OSError):
        return os.link(source, target)
    shutil.copy(source, target)


def _configure(file: Path) -> str:
    """Write the server's settings, and return its address.

    The address has a secret path, which protects the server while its login is admin/admin.
    """
    web, search, transport, database = _free_ports(4)
    context = f"/{secrets.token_hex(16)}"
    properties = {
        "web.host": _LOOPBACK,
        "web.port": web,
        "web.context": context,
        "web.accessLogs.enable": "false",
        "web.javaAdditionalOpts": f"{_SMALL} -Dh2.bindAddress={_LOOPBACK}",
        "ce.javaAdditionalOpts": f"{_SMALL} -Xmx2g",
        "search.host": _LOOPBACK,
        "search.port": search,
        "es.port": transport,
        # Neither the kernel's limit on memory maps nor a nearly full disk is to stop it.
        "search.javaAdditionalOpts": f"{_QUICK} -Dnode.store.allow_mmap=false "
        "-Dcluster.routing.allocation.disk.threshold_enabled=false",
        "es.bootstrap.checks.disable": "true",
        "embeddedDatabase.port": database,
        "jdbc.username": "sonar",
        "jdbc.password": secrets.token_hex(16),
        "telemetry.enable": "false",
        "updatecenter.activate": "false",
    }
    file.unlink()  # It is a link to the installed one.
    file.write_text("".join(f"sonar.{name}={value}\n" for name, value in properties.items()))
    return f"http://{_LOOPBACK}:{web}{context}"


def _free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server((_LOOPBACK, 0))) for _ in range(count)]
        return [one.getsockname()[1] for one in sockets]


def _unprivileged(folder: Path) -> dict[str, Any]:
    """Return Popen's options for running as `nobody` if we are root, and give it the folder.

    Hard-linked files keep their owner.
    """
    if os.geteuid():
        return {}
    user = pwd.getpwnam("nobody")
    for path in (folder, *folder.rglob("*")):
        if not path.is_symlink() and (path.is_dir() or path.stat().st_nlink == 1):
            os.chown(path, user.pw_uid, user.pw_gid)
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}


def _comes_up(
    address: str, server: subprocess.Popen[bytes], pause: Callable[[float], None]
) -> bool:
    deadline = clock.awake() + _START_SECONDS
    with requests.Session() as session:
        session.trust_env = False
        while server.poll() is None and clock.awake() < deadline:
            with suppress(requests.RequestException):
                if session.get(f"{address}/api/system/status", timeout=5).json()["status"] == "UP":
                    return True
            pause(0.5)
    return False


def _sign_in(address: str) -> SonarApi:
    """Replace the default password with one that nobody keeps, and return a client with a token."""
    password = secrets.token_hex(16)
    SonarApi(address, "admin", "admin", private=True).post(
        "users/change_password", login="admin", previousPassword="admin", password=password
    )
    admin = SonarApi(address, "admin", password, private=True)
    made = admin.post("user_tokens/generate", name="scans")
    return SonarApi(address, made["token"], private=True)


def _first_error(folder: Path) -> str:
    logs = [*sorted(folder.glob("home/logs/*.log")), folder / "output"]
    lines = [line for log in logs for line in log.read_text(errors="replace").splitlines()]
    errors = (line for line in lines if "ERROR" in line)
    return next(errors, lines[-1] if lines else "it said nothing")[:300]
