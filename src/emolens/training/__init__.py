"""Everything that makes a model folder. It is the only package that imports PyTorch."""
