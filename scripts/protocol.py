"""Set the study's protocol beside the frozen one."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.jobs import job
from agentdebt.protocol.deviations import compare
from agentdebt.protocol.frozen import Frozen
from agentdebt.protocol.record import Protocol
from agentdebt.tables.protocol import PROTOCOL
from agentdebt.tables.stages import TASKS

snakemake: Snakemake

given, params = snakemake.input, snakemake.params
folders = {names["project"]: Path(file).parent for file, names in TASKS.locate(given.tasks)}
with job(snakemake):
    frozen = Frozen.read(params.frozen) if params.frozen else None
    protocol = Protocol.of(params.declared, folders)
    PROTOCOL.write(compare(protocol, frozen), snakemake.output[0])
