"""This module tells the owner of a checkpoint how to export it to ONNX.

A checkpoint is known by its name alone. It is never opened, since loading a pickle runs any code in it.
"""

import os

from arena.bots.base.problems import UnfitError, unfit
from arena.files.paths import suffix_of

_TORCH_LOADS = {
    ".pt": "torch.load(FILE, map_location='cpu')",
    ".pth": "torch.load(FILE, map_location='cpu')",
    ".ckpt": "torch.load(FILE, map_location='cpu')['state_dict']",
    ".safetensors": "safetensors.torch.load_file(FILE)",
}
_KERAS_SUFFIXES = (".keras", ".h5", ".hdf5")
_OTHER_SUFFIXES = (".pkl", ".npz")
_SHAPE = "Change {} to the shape that your network takes, and enter net.onnx."


def is_checkpoint(path: str) -> bool:
    """Return whether a file's name shows that it holds a network which only its own code can run."""
    return _suffix(path) in (*_TORCH_LOADS, *_KERAS_SUFFIXES, *_OTHER_SUFFIXES)


def _suffix(path: str) -> str:
    """Return a file's suffix, without the `.tar` that PyTorch's users often add to a checkpoint's."""
    return suffix_of(path.removesuffix(".tar"))


def checkpoint_error(path: str) -> UnfitError:
    """Return the error for a checkpoint that was entered as a bot, with the code that exports it."""
    suffix, name = _suffix(path), ascii(os.path.basename(path))
    if suffix in _TORCH_LOADS:
        package = "safetensors.torch, torch" if suffix == ".safetensors" else "torch"
        return unfit(
            "files",
            f"{path} is a PyTorch checkpoint, which holds only weights, and the arena never loads one.",
            "Export it to ONNX: pip install onnx onnxscript, make your network as `model`, and run "
            f"`import {package}; model.load_state_dict({_TORCH_LOADS[suffix].replace('FILE', name)}); "
            "torch.onnx.export(model.eval(), (torch.zeros(1, 2, 6, 7),), 'net.onnx')`.",
            "If the file holds more than the weights, pass load_state_dict just those.",
            _SHAPE.format("(1, 2, 6, 7)"),
        )
    if suffix in _KERAS_SUFFIXES:
        is_bare = path.lower().endswith(".weights.h5")
        load = (
            f"model.load_weights({name})"
            if is_bare
            else f"model = keras.models.load_model({name}, compile=False)"
        )
        return unfit(
            "files",
            f"{path} is a Keras checkpoint, and the arena never loads one.",
            "Export it to ONNX with Keras 3: pip install onnx and either tf2onnx (for TensorFlow) or "
            f"onnxscript (for PyTorch), {'make your network as `model`, ' if is_bare else ''}and run "
            f"`import keras, numpy; {load}; model(numpy.zeros((1, 6, 7, 2), 'float32')); "
            "model.export('net.onnx', format='onnx')`.",
            _SHAPE.format("(1, 6, 7, 2)"),
        )
    return unfit(
        "files", f"{path} holds only weights.", "Export the model as .onnx, or enter a bot that loads it."
    )
