"""The original PL-BERT's corpora, configs and checkpoints, and other ALBERTs."""
