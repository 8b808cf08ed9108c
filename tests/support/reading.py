"""A report's values in the catalogue's names."""

from pathlib import Path

from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.code.analyzers.scanners.scanner import in_canonical_names, state_values
from agentdebt.code.analyzers.totals import combine, with_ratios


def metrics_of(tool):
    return read_catalogue(Path(__file__).parents[2] / "resources/metrics.csv", [tool])


def totals(tool, report):
    return with_ratios(state_values(report.readings, metrics_of(tool)), metrics_of(tool))


def of_entity(tool, report, entity):
    metrics = metrics_of(tool)
    readings = [in_canonical_names(r, metrics) for r in report.readings if r.entity == entity]
    return with_ratios(combine((reading.values for reading in readings), metrics), metrics)


def some(values, expected):
    return {name: values.get(name) for name in expected}
