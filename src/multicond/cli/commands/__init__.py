"""One module for each subcommand, whose ``run(arguments)`` returns the exit status."""
