"""Times the history, search and admin pages over a large made-up history: `python -m benchmarks.pages`."""
