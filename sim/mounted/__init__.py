"""The simulated head, riding on a body in a PyBullet world that its user owns and steps."""
