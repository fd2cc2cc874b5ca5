"""The only code that speaks to the engine."""
