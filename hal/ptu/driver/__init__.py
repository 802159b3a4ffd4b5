"""The host's side of the PTU's serial link."""
