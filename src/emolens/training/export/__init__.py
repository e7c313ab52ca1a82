"""From a PyTorch network to a checked model folder."""
