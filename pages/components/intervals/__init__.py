"""The parts of the Intervals page."""
