"""What things look like: textured meshes, built by rule or read from a file."""
