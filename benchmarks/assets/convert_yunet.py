"""Rebuild the shipped face network from its makers' package, and check that the two agree.

    pip install onnx yuface==2023.5.1
    python -m benchmarks.assets.convert_yunet PICTURE_WITH_FACES

`yuface` has wheels only for x86 and Python up to 3.11, so Saccadia cannot depend on it. This
writes the same weights, less the landmark branch, as an ONNX file that OpenCV runs anywhere.
"""

import ctypes
import sys
from pathlib import Path

import numpy as np
import onnx
import yuface
from onnx import helper, numpy_helper

from saccadia.attention.saliency.maps import resize
from saccadia.attention.viewer.faces import NETWORK, FaceFinder
from saccadia.hal.cameras.pictures import read_rgb

LAYERS = 53


class Layer(ctypes.Structure):
    """One entry of the library's table of convolutions."""

    _fields_ = (
        ("inputs", ctypes.c_int),
        ("outputs", ctypes.c_int),
        ("is_depthwise", ctypes.c_bool),
        ("is_pointwise", ctypes.c_bool),
        ("has_relu", ctypes.c_bool),
        ("weights", ctypes.POINTER(ctypes.c_float)),
        ("biases", ctypes.POINTER(ctypes.c_float)),
    )


class Graph:
    """An ONNX graph under construction. Each method adds a node and returns its output's name."""

    def __init__(self):
        library = ctypes.CDLL(str(Path(yuface.__file__).with_name("libfacedetection.so")))
        self.layers = (Layer * LAYERS).in_dll(library, "param_pConvInfo")
        self.nodes, self.constants = [], []

    def node(self, kind, *inputs, output=None, **attributes):
        output = output or f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def constant(self, values):
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.array(values, np.float32), name))
        return name

    def convolve(self, source, index):
        layer = self.layers[index]
        shape = (9, layer.outputs) if layer.is_depthwise else (layer.outputs, layer.inputs)
        weights = np.ctypeslib.as_array(layer.weights, shape)
        if index == 0:
            # The library unrolls its first 3×3 convolution into 27 channels, padded to 32.
            weights = weights[:, :27].reshape(-1, 3, 3, 3).transpose(0, 3, 1, 2)
            options = {"strides": [2, 2], "pads": [1] * 4}
        elif layer.is_depthwise:
            weights = weights.T.reshape(-1, 1, 3, 3)
            options = {"group": layer.outputs, "pads": [1] * 4}
        else:
            weights, options = weights[..., None, None], {}
        biases = np.ctypeslib.as_array(layer.biases, (layer.outputs,))
        constants = self.constant(weights), self.constant(biases)
        return self.node("Conv", source, *constants, kernel_shape=weights.shape[2:], **options)

    def pair(self, source, index):
        return self.convolve(self.convolve(source, index), index + 1)

    def units(self, source, *indices):
        for index in indices:
            source = self.node("Relu", self.pair(source, index))
        return source

    def halve(self, source):
        return self.node("MaxPool", source, kernel_shape=[2, 2], strides=[2, 2])

    def add_doubled(self, fine, coarse):
        doubled = self.node("Resize", coarse, "", self.constant([1, 1, 2, 2]), mode="nearest")
        return self.node("Add", fine, doubled)


def build():
    """Return the network: BGR pixels in; class, box and object channels at three strides out."""
    graph = Graph()
    stem = graph.units(graph.node("Relu", graph.convolve("bgr", 0)), 1)
    stride_8 = graph.units(graph.halve(graph.units(graph.halve(stem), 3, 5, 7, 9)), 11, 13)
    stride_16 = graph.units(graph.halve(stride_8), 15, 17)
    stride_32 = graph.units(graph.halve(stride_16), 19, 21, 27)
    stride_16 = graph.units(graph.add_doubled(stride_16, stride_32), 25)
    stride_8 = graph.units(graph.add_doubled(stride_8, stride_16), 23)
    outputs = []
    for level, features in enumerate((stride_8, stride_16, stride_32)):
        heads = [graph.pair(features, first + 2 * level) for first in (29, 35, 41)]
        outputs.append(graph.node("Concat", *heads, axis=1, output=f"stride_{8 << level}"))

    def tensor(name, channels):
        shape = [1, channels, f"{name}_rows", f"{name}_columns"]
        return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)

    ends = [tensor("bgr", 3)], [tensor(name, 6) for name in outputs]
    body = helper.make_graph(graph.nodes, "yunet", *ends, graph.constants)
    return helper.make_model(body, opset_imports=[helper.make_opsetid("", 13)], ir_version=7)


def main():
    onnx.save(build(), NETWORK)
    image = resize(read_rgb(sys.argv[1]), (512, 288))
    ours = FaceFinder(least_score=0.5)(image)
    scores, boxes, _ = yuface.detect(image[..., ::-1].copy(), 0.5)
    # The library rounds scores down to hundredths and boxes down to pixels.
    np.testing.assert_allclose(ours.scores, scores / 100, atol=0.011)
    np.testing.assert_allclose(ours.centres, boxes[:, :2] + boxes[:, 2:] / 2, atol=1.5)
    print(f"Wrote {NETWORK.name}; it agrees with yuface on {len(scores)} faces.")


if __name__ == "__main__":
    main()
