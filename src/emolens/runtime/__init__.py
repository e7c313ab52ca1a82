"""The one runtime that runs every model folder."""
