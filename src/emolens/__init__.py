"""Tells which emotions a text expresses."""
