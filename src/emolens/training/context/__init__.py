"""Training for models that read posts in their conversations."""
