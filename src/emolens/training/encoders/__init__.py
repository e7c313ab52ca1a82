"""Encoders give every token a vector. Architectures are built on top of them."""
