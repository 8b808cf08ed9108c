"""The ledger of what was paid for. No rule has it as an output, and no command deletes it."""
