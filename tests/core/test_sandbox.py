"""The sandbox runs any program, with no model or gateway in sight."""

import asyncio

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
