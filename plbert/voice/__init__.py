"""All that knows the insides of StyleTTS2 and Kokoro. Only `published` needs no torch."""
