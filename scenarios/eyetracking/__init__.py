"""Eye trackers' files, and the gaze model that is fitted to them."""
