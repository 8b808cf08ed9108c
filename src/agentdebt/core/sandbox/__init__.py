"""Running an untrusted program, isolated and within limits."""
