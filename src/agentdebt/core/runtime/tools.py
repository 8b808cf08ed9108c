"""Installing tools from conda-forge (without conda), npm, PyPI and Maven into the user's cache."""

import base64
import hashlib
import json
import os
import re
import shlex
import shutil
import ssl
import subprocess
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

import platformdirs
import yaml
from filelock import FileLock

from agentdebt.core.runtime.conda import build_environment
from agentdebt.core.runtime.disk import is_noexec, remove
from agentdebt.core.runtime.processes import run_installer
from agentdebt.core.runtime.stamps import content_hash
from agentdebt.core.runtime.user_messages import UserError

_MAVEN_COPY = "org.apache.maven.plugins:maven-dependency-plugin:2.8:copy"
_STORE_PASSWORD = "changeit"  # Java's usual one. The certificates are public.
_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", re.DOTALL)


class Artifact(NamedTuple):
    coordinates: str  # group:name:version:packaging, and perhaps :classifier
    sha256: str

    @property
    def version(self) -> str:
        return self.coordinates.split(":")[2]


def packages(environment: Path) -> dict[str, list[str]]:
    """Return the channels and dependencies of a conda environment's file."""
    declared: dict[str, list[str]] = yaml.safe_load(environment.read_bytes())
    return declared


def pinned_in(environment: Path, name: str) -> dict[str, str]:
    """Return the versions of the package `name` and of its JDK, as far as the file pins them."""
    labels = {name: name, "openjdk": f"{name}.java"}
    pins = (pin.split("=") for pin in packages(environment)["dependencies"])
    return {labels[pin[0]]: pin[1] for pin in pins if pin[0] in labels}


def install(environment: Path) -> Path:
    """Install the conda environment unless it is there, and return its folder."""
    declared = packages(environment)
    return install_once(
        environment.stem,
        declared,
        "conda-forge, or your mirror of it,",
        partial(build_environment, declared),
    )


def install_from_npm(package: str, version: str, integrity: str, node: Path) -> Path:
    """Unpack a package, run none of its scripts, and return its folder. `node` provides npm."""

    def unpack(prefix: Path) -> None:
        (scratch := _scratch_of(prefix)).mkdir()
        archive = _pack(f"{package}@{version}", node, scratch)
        with archive.open("rb") as stream:
            digest = base64.b64encode(hashlib.file_digest(stream, "sha512").digest())
        if f"sha512-{digest.decode()}" != integrity:
            raise ValueError("the download does not have the pinned checksum")
        run_installer("tar", ["tar", "-xzf", archive, "-C", scratch], lambda lines: lines[:1])
        (scratch / "package").rename(prefix)

    return install_once(Path(package).name, integrity, "conda-forge and npm's registry", unpack)


def install_from_pypi(environment: Path, scripts: Mapping[str, str]) -> Path:
    """Install a Python with the wheels that its lock file pins, and return its folder.

    The lock file lies beside the conda environment's. The scripts go into `bin`, by name, where
    `interpreter` is another name for the Python.
    """
    declared, lock = packages(environment), environment.with_suffix(".lock")

    def build(prefix: Path) -> None:
        build_environment(declared, prefix)
        # The pip that comes with Python knows the user's mirror and certificates.
        pip = next(prefix.glob("lib/python*/ensurepip/_bundled/pip-*.whl"))
        options = ["--require-hashes", "--no-deps", "--only-binary", ":all:", "--no-user"]
        command = prefix / "bin/python", "-I", pip / "pip", "install", "--quiet"
        run_installer("pip", [*command, *options, "-r", lock], lambda lines: lines[-3:])
        shutil.rmtree(pip.parents[1])  # It holds copies of other packages, such as requests.
        (prefix / "bin/interpreter").symlink_to("python")
        for name, text in scripts.items():
            (prefix / "bin" / name).write_text(text)
            (prefix / "bin" / name).chmod(0o755)

    identity = declared, lock.read_text(), scripts
    return install_once(environment.stem, identity, "conda-forge and PyPI", build)


def install_from_maven(artifact: Artifact, maven: Path) -> Path:
    """Download a jar, or unpack a zip, and return its folder. `maven` provides mvn."""

    def unpack(prefix: Path) -> None:
        (scratch := _scratch_of(prefix)).mkdir()
        file = _copy_artifact(artifact.coordinates, install(maven), scratch)
        if content_hash(file) != artifact.sha256:
            raise ValueError(
                f"{file.name} does not have the pinned checksum; remove it from Maven's "
                "local repository"
            )
        if file.suffix == ".zip":
            _unzip(file, scratch / "unpacked").rename(prefix)
        else:
            file.parent.rename(prefix)

    name = artifact.coordinates.split(":")[1]
    return install_once(name, artifact, "Maven Central, or your mirror of it,", unpack)


def java_trust(java: Path) -> list[str]:
    """Return the options that make a JVM from conda-forge trust this machine's certificates."""
    bundle = os.environ.get("REQUESTS_CA_BUNDLE") or ssl.get_default_verify_paths().cafile
    if not bundle or not Path(bundle).is_file():
        return []
    certificates = "\n".join(_CERTIFICATE.findall(Path(bundle).read_text(errors="replace")))

    def convert(prefix: Path) -> None:
        prefix.mkdir()
        program = Path(__file__).with_name("TrustStore.java")
        command: list[str | Path] = [java / "bin/java", program, prefix / "p12", _STORE_PASSWORD]
        subprocess.run(command, input=certificates.encode(), capture_output=True, check=True)

    store = install_once("trust", certificates, bundle, convert) / "p12"
    option = "-Djavax.net.ssl.trustStore"
    return [f"{option}={store}", f"{option}Password={_STORE_PASSWORD}"]


def install_once(name: str, identity: object, source: str, build: Callable[[Path], None]) -> Path:
    """Build a tool's folder unless it is finished, one process at a time, and return it."""
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:12]
    prefix = platformdirs.user_cache_path("agentdebt") / "tools" / f"{name}-{digest}"
    finished = prefix / ".installed"
    if is_noexec(next(folder for folder in prefix.parents if os.access(folder, os.F_OK))):
        raise UserError(
            f"the tools' folder {prefix.parent} is mounted noexec, so none could run; set "
            "XDG_CACHE_HOME to a folder that is not"
        )
    if finished.exists():
        return prefix
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{prefix}.lock"):
            if not finished.exists():
                remove(prefix, _scratch_of(prefix))  # A killed installation leaves them.
                try:
                    build(prefix)
                    finished.touch()
                finally:
                    remove(_scratch_of(prefix))
                    if not finished.exists():  # It may be what has filled the disk.
                        remove(prefix)
    except Exception as error:  # Each source fails in its own ways.
        raise UserError(
            f"{name} could not be installed in {prefix} ({error}); check that {source} can be "
            "reached and the disk has room"
        ) from None
    return prefix


def _scratch_of(prefix: Path) -> Path:
    return prefix.with_name(f"{prefix.name}.scratch")


def _pack(name: str, node: Path, scratch: Path) -> Path:
    """Download a package with npm itself, which knows the user's mirror and certificates."""
    build_environment(packages(node), scratch / "node")
    run_installer(
        "npm",
        ["npm", "pack", name, "--ignore-scripts", "--no-update-notifier", "--cache", "cache"],
        lambda lines: lines[:3],
        cwd=scratch,
        env=os.environ | {"PATH": f"{scratch}/node/bin:{os.environ['PATH']}"},
    )
    return next(scratch.glob("*.tgz"))


def _copy_artifact(coordinates: str, maven: Path, scratch: Path) -> Path:
    """Download an artifact with mvn itself, which knows the user's mirror and proxy."""
    # These options come before MAVEN_OPTS, so a trust store that the user names there wins.
    options = [*map(shlex.quote, java_trust(maven)), os.environ.get("JDK_JAVA_OPTIONS", "")]
    run_installer(
        "Maven",
        [
            *(maven / "bin/mvn", "--batch-mode", "--quiet", _MAVEN_COPY),
            *(f"-Dartifact={coordinates}", f"-DoutputDirectory={scratch / 'artifact'}"),
        ],
        lambda lines: [line for line in lines if "ERROR" in line][:1] or lines[-3:],
        cwd=scratch,
        env=os.environ | {"JAVA_HOME": f"{maven}/lib/jvm", "JDK_JAVA_OPTIONS": " ".join(options)},
    )
    return next((scratch / "artifact").iterdir())


def _unzip(file: Path, folder: Path) -> Path:
    """Unpack the zip and return its top folder. All may read it: a server may not run as root."""
    with ZipFile(file) as archive:
        for member in archive.infolist():
            runs = member.is_dir() or member.external_attr >> 16 & 0o100
            Path(archive.extract(member, folder)).chmod(0o755 if runs else 0o644)
    return next(folder.iterdir())
