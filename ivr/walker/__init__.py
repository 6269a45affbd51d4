"""A call on one line: it walks one path of a flow, or a person steers it."""
