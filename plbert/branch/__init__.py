"""The text branch: a frozen text model that tells the encoder what its words mean."""
