# Loaded by every run. A profile given with --profile is added to it.
scheduler: greedy
show-failed-logs: true
# After a crash the same command resumes. The workflow holds a lock of its own, which dies with its
# process, in place of Snakemake's, which would have to be cleared by hand.
rerun-incomplete: true
nolock: true
