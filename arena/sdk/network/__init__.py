"""The parts of the engine that plays an ONNX model. They are here because a sandbox shows only the SDK."""
