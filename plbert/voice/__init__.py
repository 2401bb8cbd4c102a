"""All that knows the insides of StyleTTS2 and Kokoro. `published` and `symbols` need no torch."""
