"""The paper's vote on descriptors."""
