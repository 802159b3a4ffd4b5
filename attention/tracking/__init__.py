"""From detections to tracks with lasting identities."""
