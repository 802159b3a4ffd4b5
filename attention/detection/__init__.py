"""What one picture says is where: from motion, from a detector, or by appearance."""
