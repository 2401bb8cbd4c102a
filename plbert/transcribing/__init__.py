"""From speech to text, by Whisper."""
