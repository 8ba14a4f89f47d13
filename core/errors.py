class Refusal(Exception):
    """Something the user can put right. Every interface shows its message, one plain sentence, as it is."""
