"""The flow file: its format, its checks and its paths."""
