"""What may be dialled, and when."""
