"""Reads other people's models: ALBERT, text models, voices and the original PL-BERT."""
