"""From pictures to maps of what stands out."""
