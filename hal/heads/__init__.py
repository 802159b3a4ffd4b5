"""What the driver of any real head needs."""
