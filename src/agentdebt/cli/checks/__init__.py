"""The checks of `agentdebt doctor`."""
