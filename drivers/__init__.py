"""One subfolder for each outside thing. Drivers never decide a verdict."""
