"""Kokoro as an ONNX graph, built straight from its weights. Tests hold it to the torch modules in `voice/network`."""
