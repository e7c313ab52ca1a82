"""Reruns the papers' experiments. docs/papers.md describes them."""
