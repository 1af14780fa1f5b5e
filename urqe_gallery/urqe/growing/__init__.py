"""A model that gains and loses records, with sparse weights. The app runs it on every click."""
