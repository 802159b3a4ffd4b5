"""The PTU-D46: its protocol, a driver for it and an emulator of it."""
