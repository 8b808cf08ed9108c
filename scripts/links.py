"""Link a project's issues to its commits."""

from snakemake.iocontainers import Snakemake

from agentdebt.git.store import Store
from agentdebt.mining.links import find_links
from agentdebt.tables.stages import ISSUES, LINKS

snakemake: Snakemake

links = find_links(Store(snakemake.input.store), ISSUES.rows(snakemake.input.issues))
LINKS.write(links, snakemake.output[0])
