"""Results over time: yearly levels, the ramp of new stores, backtests and measured transfers."""
