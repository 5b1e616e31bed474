"""The explorer: the graph and its history as one offline page."""
