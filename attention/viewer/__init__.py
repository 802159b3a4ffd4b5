"""What a person watching a video looks at: cues, their fitted fusion, and the scan-path."""
