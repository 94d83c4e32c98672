"""The parts of the page that ``describe`` writes, in words for someone who does not code."""
