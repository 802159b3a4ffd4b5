"""What weather, lamps and a camera's own faults do to a picture. The sensor applies them."""
