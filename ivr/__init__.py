"""What a test is: flows, signal processing, matching and the walk. No I/O and no clock."""
