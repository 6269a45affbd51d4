"""The simulator: modems on ptys with a phone system behind them, and an example agent."""
