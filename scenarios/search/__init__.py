"""Visual search in pictures and sequences on disk."""
