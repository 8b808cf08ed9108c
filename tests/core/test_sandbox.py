"""The sandbox runs any program, with no model or gateway in sight."""

import asyncio
from errno import EACCES, EINVAL, EPERM

import psutil
import pytest
from studies import wait_until

from agentdebt.core.runtime.user_messages import UserError
from agentdebt.core.sandbox.causes import diagnose
from agentdebt.core.sandbox.sandbox import Launch, Quota, open_sandbox


def test_a_program_runs_sealed_without_a_gateway(tmp_path):
    (tmp_path / "box").mkdir()
    sandbox, output = open_sandbox(tmp_path / "box", sealed=True), tmp_path / "output"
    program = "cat > made.txt; pwd; test -e /run/gateway.sock || exit 7"

    async def run():
        launch, quota = Launch(["sh", "-c", program], {}), Quota(1, 1, 1)
        async with sandbox.running(launch, "given", output, quota) as ended:
            return await ended

    assert asyncio.run(run()).status == 7
    assert output.read_text() == "/repo\n"
    assert (sandbox.copy / "made.txt").read_text() == "given"


def run_in(sandbox, program, output, mounts=()):
    with sandbox.started(Launch(["sh", "-c", program], {}, mounts), output, Quota(1, 1, 1)) as own:
        assert own.ends_within(600)
        return own.end().status


def test_a_killed_keeper_gives_no_result_and_the_next_program_runs(tmp_path):
    sandbox, output = open_sandbox(tmp_path, sealed=False), tmp_path / "output"
    launch = Launch(["sh", "-c", "echo $PPID; exec sleep 100"], {})
    with sandbox.started(launch, output, Quota(1, 1, 1)) as running:
        wait_until(lambda: output.exists() and output.read_text())
        keeper = psutil.Process(int(output.read_text()))
        (forker := keeper.parent()).kill()
        keeper.kill()
        wait_until(lambda: forker.status() == psutil.STATUS_ZOMBIE)
        with pytest.raises(UserError, match="without a report"):
            running.end()
    assert run_in(sandbox, "exit 3", output) == 3


def test_links_that_a_program_leaves_do_not_lead_the_next_ones_mounts_astray(tmp_path):
    for name in ("box", "given", "elsewhere"):
        (tmp_path / name).mkdir()
    sandbox, output = open_sandbox(tmp_path / "box", sealed=True), tmp_path / "output"
    link = f"mkdir -p {tmp_path.parent} && cd {tmp_path.parent} && rm -rf {tmp_path.name}"
    assert run_in(sandbox, f"{link} && ln -s {tmp_path}/elsewhere {tmp_path.name}", output) == 0
    assert run_in(sandbox, f"test -d {tmp_path}/given", output, [tmp_path / "given"]) == 0
    assert not list((tmp_path / "elsewhere").iterdir())


def test_not_even_root_can_write_to_the_kernels_settings(tmp_path):
    sandbox = open_sandbox(tmp_path, sealed=True)
    assert run_in(sandbox, "test -w /proc/sys/kernel/core_pattern", tmp_path / "output") == 1


APPARMOR = {"kernel.apparmor_restrict_unprivileged_userns": 1}
WITHOUT_RIGHTS = dict.fromkeys(("net", "mnt", "ipc", "uts", "cgroup", "pid"), EPERM)
ALL_REFUSED = WITHOUT_RIGHTS | {"user": EPERM}


# Scripted: a test cannot turn on AppArmor or Debian's switch for itself alone.
@pytest.mark.parametrize(
    ("said", "refusals", "settings", "remedy"),
    [
        ("loopback: Failed RTM_NEWADDR", WITHOUT_RIGHTS, APPARMOR, "bwrap-userns-restrict"),
        ("setting up uid map", ALL_REFUSED | {"user": EACCES}, APPARMOR, "bwrap-userns-restrict"),
        ("No permissions", ALL_REFUSED, {"kernel.unprivileged_userns_clone": 0}, "userns_clone"),
        ("No permissions", ALL_REFUSED, APPARMOR, "seccomp"),  # Docker on Ubuntu
        ("No permissions", WITHOUT_RIGHTS, APPARMOR | {"user.max_net_namespaces": 0}, "max_net"),
        ("Creating new namespace failed", {"net": EINVAL}, APPARMOR, "for network namespaces"),
        ("Can't mount proc on /newroot/proc", {}, APPARMOR, "systempaths"),
        ("Failed to make / slave", {}, {}, "SELinux"),
    ],
)
def test_each_cause_has_its_own_remedy(said, refusals, settings, remedy):
    assert remedy in diagnose(f"bwrap: {said}", refusals, settings)[1]
