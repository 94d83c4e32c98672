"""One module for each subcommand, with a function ``run(arguments)`` that returns the exit status."""
