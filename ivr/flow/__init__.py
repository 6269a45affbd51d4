"""The flow file: its format, its checks, its paths, and drafting one from calls or a text."""
