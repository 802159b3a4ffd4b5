"""The two renderers: one direct, one that reuses what PyBullet has already drawn."""
