"""Where the stored samples of each file format are."""

from pathlib import Path

FORMATS = Path(__file__).with_name("formats")
