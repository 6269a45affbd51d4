"""The simulator: a modem on a pty, with a phone system behind it."""
