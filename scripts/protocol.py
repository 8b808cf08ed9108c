"""Set the study's protocol beside the frozen one."""

from pathlib import Path

from agentdebt.core.runtime.jobs import job
from agentdebt.core.tables.protocol import PROTOCOL
from agentdebt.replay.tables.stages import TASKS
from agentdebt.study.protocol.deviations import compare
from agentdebt.study.protocol.frozen import FrozenProtocol
from agentdebt.study.protocol.record import StudyProtocol

given, params = snakemake.input, snakemake.params
with job(snakemake):
    folders = {names["project"]: Path(file).parent for file, names in TASKS.locate(given.tasks)}
    frozen = FrozenProtocol.read(params.frozen) if params.frozen else None
    protocol = StudyProtocol.of(params.declared, folders)
    PROTOCOL.write(compare(protocol, frozen), snakemake.output[0])
