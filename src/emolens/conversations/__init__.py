"""Posts as conversations: their order, their links, and how the mood moves through them."""
