"""All that is suggested besides pictures: keywords, completions, synonyms and themes."""
