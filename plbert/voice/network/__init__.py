"""Kokoro's forward pass. Modules have the names that its checkpoints use, and a test holds them to its own code."""
