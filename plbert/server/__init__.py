"""Serves voices by OpenAI's speech API and by Wyoming. Nothing here needs torch."""
