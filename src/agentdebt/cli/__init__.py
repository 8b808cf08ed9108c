"""The `agentdebt` command."""
