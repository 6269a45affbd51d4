"""The daemon, and the functions that the API and the command line share."""
