"""`python -m saccadia`."""

from saccadia.cli import main

if __name__ == "__main__":
    main()
