"""Plain-text tools with no knowledge of models: words, sentences, languages, fingerprints."""
