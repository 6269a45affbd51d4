"""What dialproof keeps in its data folder."""
