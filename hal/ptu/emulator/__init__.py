"""The unit's side of the link, on a pseudo-terminal or on a virtual clock."""
