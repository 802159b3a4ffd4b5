"""Where a person would look in a video, predicted and scored."""
