"""Why a model gave a text its scores: word weights, sentence emotions and attention."""
