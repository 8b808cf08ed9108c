"""Attempts by an ordinary user, on machines that lack what our own bubblewrap needs."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from attempting import processes_in
from machines import USER, machine

from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.core.runtime.tools import install
from agentdebt.replay.attempts.opencode import OpenCode

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="it takes root to make such a machine")

SUPPORT = Path(__file__).parents[2] / "support"
ATTEMPT = """
import json, os, sys
from pathlib import Path
from attempting import Bench, in_turn, python_agent
from repositories import Repository
from scripted_endpoint import call, say
from agentdebt.core.runtime.user_messages import UserError

bench, made = Bench(Repository(Path("clone").absolute()), Path("ledger")), []
def script(steps):
    def answer(request):
        port = bench.endpoint.address.split(":")[2].removesuffix("/v1")
        replies = [say(s.replace("PORT", port)) if isinstance(s, str) else call(s[0], **s[1])
                   for s in steps]
        return in_turn(*replies, say("done"))(request)
    return answer
for agent, steps, rules in json.loads(sys.argv[1]):
    try:
        summary = bench.attempt(script(steps), python_agent() if agent is None else agent, **rules)
        made.append({"outcome": summary["outcome"], "patch": summary["patch"].decode()})
    except UserError as error:
        made.append({"error": str(error)})
    asked = bench.endpoint.requests
    made[-1] |= {"seen": [own["messages"][-1]["content"] for own in asked[1:]], "paid": len(asked)}
print(json.dumps([made, sorted(path.stem for path in Path("ledger").glob("attempts/*/*.zip"))]))
"""
LOOKS = [
    "ls -A / /etc /home /home/agent /repo /run /tmp /usr; uname -n; umask",
    "env | grep -v ^OPENAI_API_KEY | sort",
    "cat /proc/[0-9]*/comm > ~/running 2>/dev/null; sort -u ~/running",
    "git --version 2>/dev/null || echo no git",
    "socat -u /dev/null TCP:127.0.0.1:PORT 2>/dev/null || echo no server",
    "for at in / /repo /tmp ~ /dev/shm; do echo 'echo ran' > $at/x; chmod +x $at/x; $at/x; done",
    "setsid sleep 600 >/dev/null 2>&1 &",
]
UNSEEN = """/usr/bin/python3 -c 'import tempfile, time
file = tempfile.TemporaryFile(); file.write(bytes(30_000_000)); file.flush(); time.sleep(600)'"""
GREEDY = """/usr/bin/python3 -c 'import time; held = b"x" * 300_000_000; time.sleep(600)'"""
GREET = None, ["echo hello"], {}


class Site:
    def __init__(self, folder):
        self.work, self.scratch, self.bin = (folder / name for name in ("work", "a, b:c", "bin"))
        for own in (self.work, self.scratch, self.bin):
            own.mkdir(parents=True)
            os.chown(own, USER, USER)
        self.tools = install(WORKFLOW / "envs/sandbox.yaml")
        self.path, self.private, self.setup = [self.bin], [self.bin], []

    def with_setuid_bubblewrap(self):
        self.setup.append(f"install -m 4755 {self.tools}/bin/bwrap {self.bin}")

    def with_apptainer(self, setuid=True, settings=""):
        """conda-forge builds no setuid starter, so its plain one is installed as that."""
        built = install(SUPPORT / "apptainer.yaml")
        said = subprocess.check_output([built / "bin/apptainer", "buildcfg"], text=True)
        prefix = Path(re.search(r"^PREFIX=(.*)", said, re.MULTILINE)[1])  # It runs only there.
        starter = f"{prefix}/libexec/apptainer/bin/starter"
        self.path.append(prefix / "bin")
        self.private.append(next(filter(Path.exists, prefix.parents)))
        self.setup += [
            f"mkdir -p {prefix}/bin {prefix}/var/apptainer/mnt/session",
            f"cp -r {built}/libexec {built}/etc {prefix}; cp {built}/bin/apptainer {prefix}/bin",
            f"install -m 4755 {starter} {starter}-suid" if setuid else "",
            f"sed -i '{settings}' {prefix}/etc/apptainer/apptainer.conf",
            f"echo alice:x:{USER}:{USER}::{self.work}:/bin/sh | cat /etc/passwd - > {self.bin}/u",
            f"echo alice:x:{USER}: | cat /etc/group - > {self.bin}/g",
            f"mount --bind {self.bin}/u /etc/passwd; mount --bind {self.bin}/g /etc/group",
        ]

    def without_our_bubblewrap(self):
        self.setup.append(f"mount --bind /bin/false {self.tools}/bin/bwrap")
        self.without_the_systems()

    def without_the_systems(self):
        self.setup.append("[ ! -e /usr/bin/bwrap ] || mount --bind /bin/false /usr/bin/bwrap")

    def with_wrapper(self, edit):
        """A bubblewrap that changes its options, as a site's wrapper or settings may."""
        self.setup += [
            f"cp {self.tools}/bin/bwrap {self.bin}/real; cat > {self.bin}/bwrap <<'END'",
            f"#!/usr/bin/python3\nimport os, sys\nwords = sys.argv[1:]\n{edit}",
            f"os.execv('{self.bin}/real', ['bwrap', *words])\nEND\nchmod 755 {self.bin}/bwrap",
        ]
        self.without_our_bubblewrap()

    def run(self, *command, **settings):
        needed = [sys.base_prefix, sys.prefix, WORKFLOW, SUPPORT, self.tools]
        needed += self.work, self.scratch, self.bin
        start = machine(
            private=self.private, setup="\n".join(self.setup), ordinary=needed, **settings
        )
        path = ":".join(map(str, [*self.path, "/usr/bin", "/bin"]))
        variables = {"PATH": path, "TMPDIR": str(self.scratch), "PYTHONPATH": str(SUPPORT)}
        variables |= {"WARM_PYTHONS": "", "APPTAINER_BIND": str(self.work)}
        done = subprocess.run(
            [*start, *command],
            cwd=self.work,
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )
        assert not processes_in(self.scratch)
        assert not list(self.scratch.iterdir())
        return done

    def attempts(self, *wanted, **settings):
        """What became of each attempt, and the ledger's keys."""
        done = self.run(sys.executable, "-c", ATTEMPT, json.dumps(wanted), **settings)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def refusal(self, wanted=GREET, **settings):
        (made,), keys = self.attempts(wanted, **settings)
        assert (made["paid"], keys) == (0, [])
        return made["error"]


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def _work():
    return (
        (None, LOOKS, {}),
        (None, [UNSEEN], {"limits": {"disk_gb": 0.02}}),
        (None, [GREEDY], {"limits": {"memory_gb": 0.2}}),
    )


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MODEL_KEY", "unused")
        patch.setenv("no_proxy", "127.0.0.1")
        return Site(tmp_path_factory.mktemp("usual")).attempts(*_work())


def assert_alike(made, usual):
    for own, other in zip(made[0][0]["seen"], usual[0][0]["seen"], strict=True):
        assert own == other
    assert made == usual


def test_our_own_bubblewrap_seals_and_holds_the_limits(usual):
    (looked, unseen, greedy), keys = usual
    assert looked["seen"][3:6] == ["no git", "no server", "\n".join(["ran"] * 5)]
    assert "TMPDIR=/tmp" in looked["seen"][1].split()
    assert (unseen["outcome"], greedy["outcome"], len(keys)) == ("out_of_disk", "out_of_memory", 3)


def test_without_user_namespaces_a_setuid_bubblewrap_gives_the_same_attempts(site, usual):
    site.with_setuid_bubblewrap()
    assert_alike(site.attempts(*_work(), off=["user"]), usual)


@pytest.mark.tools
@pytest.mark.parametrize("setuid", [True, False])
def test_apptainer_gives_the_same_attempts_whatever_its_site_mounts(site, usual, setuid):
    more = f"s/^mount hostfs = no/mount hostfs = yes/; $ a bind path = {site.work}"
    site.with_apptainer(setuid, more)
    site.without_our_bubblewrap()
    assert_alike(site.attempts(*_work(), off=["user"] if setuid else []), usual)


@pytest.mark.tools
def test_opencode_searches_and_edits_under_apptainer(site):
    OpenCode.install()
    site.with_apptainer()
    edit = {"filePath": "src/main/java/Cart.java", "oldString": "1;", "newString": "2;"}
    steps = [["grep", {"pattern": "total"}], ["edit", edit]]
    (made,), _ = site.attempts(({}, steps, {}), off=["user"])
    assert "int total()" in made["seen"][0]
    assert (made["outcome"], "+        return 2;" in made["patch"]) == ("finished", True)


@pytest.mark.tools
@pytest.mark.parametrize(
    ("setting", "fault"),
    [
        ("allow pid ns", "it sees other processes"),
        ("allow ipc ns", "it shares memory with other processes"),
        ("allow uts ns", "it sees the machine's name"),
        ("user bind control", ""),
    ],
)
def test_apptainer_is_refused_where_it_ignores_an_option(site, setting, fault):
    site.with_apptainer(settings=f"s/^{setting} = yes/{setting} = no/")
    assert f"bin/apptainer: {fault}" in site.refusal(off=["user"])


def _adding(*words):
    return f"at = words.index('--remount-ro'); words[at:at] = {list(words)}"


@pytest.mark.parametrize(
    ("edit", "fault"),
    [
        ("words.remove('--unshare-net')", "it is on the machine's network"),
        ("words.remove('--unshare-pid'); words.remove('--as-pid-1')", "it sees other processes"),
        ("words.remove('--unshare-ipc')", "it shares memory with other processes"),
        (_adding("--ro-bind", "/var", "/site"), "it can see /site"),
        (_adding("--ro-bind", "/var", "/usr/lib/locale"), "it can see /usr/lib/locale"),
        (_adding("--tmpfs", "/tmp"), "/tmp is not mounted as it was told"),
        (_adding("--bind", "/usr/lib", "/usr/lib"), "/usr/lib is not mounted as it was told"),
        (_adding("--cap-add", "CAP_SYS_ADMIN"), "it has privileges"),
        ("words.remove('-i'); os.environ['SITE'] = '1'", "it has the variable "),
        ("os.set_inheritable(os.open('/', 0), True)", "it holds a file of the machine open"),
    ],
)
def test_a_sealer_that_leaks_is_refused(site, edit, fault):
    site.with_wrapper(edit)
    assert f"bin/bwrap: {fault}" in site.refusal()


def test_a_machine_whose_cat_is_a_script_can_seal(site):
    """It is one where all of coreutils is a single program, as in Red Hat's containers."""
    site.setup += [
        f"cat > {site.bin}/script <<'END'\n#!/usr/bin/python3 -IS\nimport os",
        "while said := os.read(0, 99): os.write(1, said)\nEND",
        f"chmod 755 {site.bin}/script; mount --bind {site.bin}/script /usr/bin/cat",
    ]
    done = site.run(Path(sys.executable).with_name("agentdebt"), "doctor")
    assert "a program ran sealed" in done.stdout


def test_without_user_namespaces_or_a_setuid_program_the_remedy_names_both(site):
    site.without_the_systems()
    said = site.refusal(off=["user"])
    assert re.search("user namespaces are turned off.*`user.max_user_namespaces`.*Apptainer", said)


@pytest.mark.parametrize("off", [["net"], ["user", "net"]])
def test_without_network_namespaces_nothing_seals_and_the_remedy_says_so(site, off):
    site.with_setuid_bubblewrap()
    said = site.refusal(off=off)
    assert re.search("network namespaces are turned off.*`user.max_net_namespaces`", said)
    assert ("max_user_namespaces" in said, "Apptainer" in said) == ("user" in off, False)


def test_a_container_that_covers_parts_of_proc_gets_its_own_remedy(site):
    site.setup.append("mount --bind /dev/null /proc/keys")
    said = site.refusal()
    assert "systempaths=unconfined" in said
    assert "namespaces" not in said


@pytest.mark.parametrize("sealed", [True, False])
def test_with_a_noexec_tmpdir_opencode_is_not_started(site, sealed):
    OpenCode.install()
    said = site.refusal(({}, [], {"sealed": sealed}), noexec=[site.scratch])
    assert re.search("TMPDIR is mounted noexec.*set TMPDIR", said)
    assert "sealed: false" not in said


def test_noexec_tools_get_their_own_remedy(site):
    assert "noexec, so none could run; set XDG_CACHE_HOME" in site.refusal(
        noexec=[site.tools.parent]
    )


def test_an_agents_own_programs_may_not_lie_where_none_can_run(site):
    (site.work / "own/bin").mkdir(parents=True)
    agent = {"agent": "command", "command": "true", "mounts": {"OWN": str(site.work / "own")}}
    said = site.refusal((agent, [], {}), noexec=[site.work / "own"])
    assert "own is mounted noexec" in said


def test_doctor_names_the_sealer_or_the_remedy(site):
    doctor = Path(sys.executable).with_name("agentdebt"), "doctor"
    site.with_setuid_bubblewrap()
    assert f"ran sealed by {site.bin}/bwrap" in site.run(*doctor, off=["user"]).stdout
    done = site.run(*doctor, off=["net"])
    assert re.search("FAILED +sandbox: .*`user.max_net_namespaces`", done.stdout)
    assert done.returncode == 1


KILLS_THE_KEEPER = """
import subprocess, sys, tempfile, time, psutil
from pathlib import Path
from agentdebt.core.sandbox.sandbox import Launch, Quota, Sealed
with tempfile.TemporaryDirectory() as folder:
    sandbox, output = Sealed(Path(folder)), Path(folder, "output")
    launch = Launch(["sh", "-c", "setsid sleep 600 & echo started; wait"], {})
    with sandbox.started(launch, output, Quota(1, 1, 1)):
        while not (output.exists() and output.read_text()):
            time.sleep(0.02)
        (keeper,) = psutil.Process().children()[0].children()
        inside = keeper.children(recursive=True)
        keeper.kill()
        left = psutil.wait_procs(inside, 60)[1]
        print(len(inside) > 2, [own.kill() for own in left if own.status() != "zombie"])
"""


@pytest.mark.parametrize(
    "sealer", ["with_setuid_bubblewrap", pytest.param("with_apptainer", marks=pytest.mark.tools)]
)
def test_all_ends_even_if_the_keeper_is_killed(site, sealer):
    getattr(site, sealer)()
    assert site.run(sys.executable, "-c", KILLS_THE_KEEPER, off=["user"]).stdout == "True []\n"
