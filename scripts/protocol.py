"""Set the study's protocol beside the frozen one."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.core.runtime.jobs import job
from agentdebt.core.tables.protocol import PROTOCOL
from agentdebt.replay.tables.stages import TASKS
from agentdebt.study.protocol.deviations import compare
from agentdebt.study.protocol.frozen import Frozen
from agentdebt.study.protocol.record import Protocol

snakemake: Snakemake

given, params = snakemake.input, snakemake.params
folders = {names["project"]: Path(file).parent for file, names in TASKS.locate(given.tasks)}
with job(snakemake):
    frozen = Frozen.read(params.frozen) if params.frozen else None
    protocol = Protocol.of(params.declared, folders)
    PROTOCOL.write(compare(protocol, frozen), snakemake.output[0])
