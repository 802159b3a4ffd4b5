"""The Gymnasium env, its observations, and the closed loop."""
