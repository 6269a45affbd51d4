"""Forms that are declared as tables of controls, and one implementation that serves them."""
