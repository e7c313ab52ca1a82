"""The papers' preprocessing: from a text to the words that a system reads."""
