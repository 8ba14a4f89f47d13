"""Arrays and molecules in, dataclasses out. Nothing here knows Django."""
