"""Archives that others can check without Eudio: of a blind test, of a model, and of an assay's results."""
