"""What a build gets from the user's mirror. This one is on loopback, with synthetic artifacts."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from maven_projects import RIGHT, Task, cart, coordinates, plugin, pom, tags, verdicts

from agentdebt.code.builds.java import maven
from agentdebt.core.runtime.user_messages import UserError

pytestmark = pytest.mark.tools

PARENT = "/invalid/synthetic/parent"


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        content = self.server.files.get(self.path)
        self.send_response(self.server.fault or (200 if content else 404))
        self.end_headers()
        self.wfile.write((content or "").encode())

    def log_message(self, *_):
        pass


def parent(version, level):
    source = tags(**{"maven.compiler.source": level})
    text = pom(name="parent", version=version, packaging="pom", properties=source)
    return {f"{PARENT}/{version}/parent-{version}.pom": text}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Of the parent's releases, only version 2 refuses a lambda."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        versions = tags(versions="".join(tags(version=own) for own in (1, 2, 4)))
        server.files = parent(1, "1.8") | parent(2, "1.7") | parent(4, "1.8")
        server.files[f"{PARENT}/maven-metadata.xml"] = tags(metadata=tags(versioning=versions))
        server.fault = None
        own = tags(id="own", mirrorOf="*", url=f"http://127.0.0.1:{server.server_port}/")
        (tmp_path / "settings.xml").write_text(tags(settings=tags(mirrors=tags(mirror=own))))
        monkeypatch.setenv("MAVEN_ARGS", f"--settings {tmp_path}/settings.xml")
        monkeypatch.setattr(maven, "local_repository", lambda: tmp_path / "maven-repository")
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield server
        server.shutdown()


def task_under(folder, parent):
    """Its build also has a plugin and a library that no repository has any more."""
    build = tags(plugins=plugin("invalid.synthetic:dead-maven-plugin:1", "generate"))
    own = pom("invalid.synthetic:gone:1", parent=coordinates(parent), build=build)
    patch = cart("Runnable idle = () -> { }; return 6;")
    return Task(folder, {"pom.xml": own} | cart("price + count"), cart(RIGHT), patch=patch)


@pytest.mark.parametrize("version", ["2-SNAPSHOT", "3-SNAPSHOT"])
def test_a_snapshot_parent_is_its_release_or_the_last_before(tmp_path, mirror, version):
    rows = task_under(tmp_path, f"invalid.synthetic:parent:{version}").rows("compile")
    assert verdicts(rows) == {"human": "compiles", "patch": "does_not_compile"}
    assert "not supported in -source 1.7" in rows["patch"]["detail"]


def test_a_parent_that_never_was_released_is_no_patchs_failure(tmp_path, mirror):
    row = task_under(tmp_path, "invalid.synthetic:other:1-SNAPSHOT").rows()["patch"]
    assert row["verdict"] == "unknown"
    assert row["detail"].startswith("Maven cannot read the build")


def test_a_failed_download_fails_the_job_and_is_not_remembered(tmp_path, mirror):
    task, mirror.fault = task_under(tmp_path, "invalid.synthetic:parent:1-SNAPSHOT"), 500
    with pytest.raises(UserError, match=r"Maven could not download .*500"):
        task.rows("compile")
    mirror.fault = None
    assert verdicts(task.rows("compile")) == {"human": "compiles", "patch": "compiles"}


def test_the_stand_in_for_an_unreleased_parent_is_one_that_the_project_had_used(tmp_path, mirror):
    """Version 4 is the last below 5, and would allow the lambda."""
    earlier = pom(parent=coordinates("invalid.synthetic:parent:2-SNAPSHOT"))
    own = pom(parent=coordinates("invalid.synthetic:parent:5-SNAPSHOT"))
    base, patch = {"pom.xml": own} | cart("1"), cart("Runnable idle = () -> { }; return 6;")
    task = Task(tmp_path, base, cart(RIGHT), earlier={"pom.xml": earlier}, patch=patch)
    assert verdicts(task.rows("compile")) == {"human": "compiles", "patch": "does_not_compile"}
