"""Set the study's protocol beside the frozen one."""

from pathlib import Path

from agentdebt.core.runtime.jobs import job
from agentdebt.core.tables.protocol import PROTOCOL
from agentdebt.replay.tables.stages import TASKS
from agentdebt.study.protocol.deviations import compare
from agentdebt.study.protocol.frozen import Frozen
from agentdebt.study.protocol.record import Protocol

given, params = snakemake.input, snakemake.params
with job(snakemake):
    folders = {names["project"]: Path(file).parent for file, names in TASKS.locate(given.tasks)}
    frozen = Frozen.read(params.frozen) if params.frozen else None
    protocol = Protocol.of(params.declared, folders)
    PROTOCOL.write(compare(protocol, frozen), snakemake.output[0])
