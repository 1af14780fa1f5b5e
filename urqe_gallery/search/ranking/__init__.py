"""From a query to ranked pictures: the prior, the marks, candidates and variety."""
