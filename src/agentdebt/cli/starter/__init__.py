"""The parts of the study file that `agentdebt init` writes."""
