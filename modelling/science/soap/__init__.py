"""ExChem's similarity of structures, and its landscape."""
