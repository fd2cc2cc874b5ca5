"""What a catalogue keeps in the engine between runs."""
