"""The peers of whole jobs: the best short scripts that a careful scientist would write, on all cores."""
