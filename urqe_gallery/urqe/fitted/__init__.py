"""A model fitted once to a table. The app runs it for next words, synonyms and graphs."""
