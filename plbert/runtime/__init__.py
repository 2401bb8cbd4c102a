"""Speaks with a voice through onnxruntime. Nothing here needs torch."""
