"""Speed as ratios beside peers. Run it as `make bench`; docs/performance.md has the method."""
