"""Whether debt compounds: the three trajectories, their tests, and paired attempts."""
