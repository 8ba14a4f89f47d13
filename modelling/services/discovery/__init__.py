"""Choosing candidates from a catalogue, by a strategy or on a landscape."""
