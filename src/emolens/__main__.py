"""Lets `python -m emolens` stand in for the `emolens` command."""

from emolens.cli import main

if __name__ == "__main__":
    main()
