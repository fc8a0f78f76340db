"""From each maker's files to one safetensors layout, without TensorFlow or torch.

Layers are numbered from 1 in the order in which the network creates them: `conv.N.kernel`
(width, in, out), `conv.N.bias`, and `norm.N.gamma`, `beta`, `mean` and `variance`. Batch norm's
`epsilon` and the ReLU's `leak` are there if they are not Keras's. Each tensor has the ensemble's
members along an extra first axis. The values are the maker's, unchanged.
"""

import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import h5py
import numpy as np
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet
from numpy.typing import NDArray
from safetensors.numpy import save_file

from seqwarrant.models.splicing import WEIGHTS_FILE
from seqwarrant.models.splicing.checkpoints import StateDict, read_state_dict

MEMBERS = 5
_LAYERS = {
    "conv": (39, ("kernel", "bias")),
    "norm": (32, ("gamma", "beta", "mean", "variance")),
}
_KERAS_LAYERS = {"conv": "conv1d", "norm": "batch_normalization"}
_KERAS_PARTS = {"mean": "moving_mean", "variance": "moving_variance"}
_GRAPH_NODES = {
    "kernel": "conv1d{}/ExpandDims_1/ReadVariableOp",
    "bias": "BiasAdd{}/ReadVariableOp",
    "gamma": "batchnorm{}/mul/ReadVariableOp",
    "beta": "batchnorm{}/ReadVariableOp_2",
    "mean": "batchnorm{}/ReadVariableOp_1",
    "variance": "batchnorm{}/ReadVariableOp",
}
_TORCH_PARTS = {
    "kernel": "weight",
    "gamma": "weight",
    "beta": "bias",
    "mean": "running_mean",
    "variance": "running_var",
}
_PANGOLIN_TISSUES = ("heart", "liver", "brain", "testis")  # In the order of its heads.


def _save(read: Callable[[int, str, str], NDArray[np.float32]], folder: Path) -> None:
    """`read` takes a member, a layer's name in Keras, and one of that layer's parts."""
    tensors = {
        f"{kind}.{number}.{part}": np.stack(
            [read(member, f"{_KERAS_LAYERS[kind]}_{number}", part) for member in range(MEMBERS)]
        )
        for kind, (count, parts) in _LAYERS.items()
        for number in range(1, count + 1)
        for part in parts
    }
    save_file(tensors, folder / WEIGHTS_FILE)


def spliceai(fetched: Path, folder: Path) -> None:
    """One Keras HDF5 file for each member."""
    with ZipFile(next(fetched.glob("*.whl"))) as archive:
        members = [
            h5py.File(io.BytesIO(archive.read(f"spliceai/models/spliceai{member + 1}.h5")))
            for member in range(MEMBERS)
        ]

    def read(member: int, layer: str, part: str) -> NDArray[np.float32]:
        name = f"model_weights/{layer}/{layer}/{_KERAS_PARTS.get(part, part)}:0"
        return np.asarray(members[member][name])

    _save(read, folder)


def _field(message: bytes, number: int) -> list[Any]:
    """A protobuf field's values. Read by number, a message needs none of TensorFlow's schemas."""
    fields: Any = UnknownFieldSet(Empty.FromString(message))
    return [field.data for field in fields if field.field_number == number]


def ci_spliceai(fetched: Path, folder: Path) -> None:
    """One frozen TensorFlow graph, which holds every member."""
    with ZipFile(next(fetched.glob("*.whl"))) as archive:
        graph = archive.read("cispliceai/data/CI-SpliceAI.pb")
    nodes = {_field(node, 1)[0].decode(): node for node in _field(graph, 1)}  # node, name

    def read(member: int, layer: str, part: str) -> NDArray[np.float32]:
        name = _GRAPH_NODES[part].format(f"_{member}" if member else "")
        pairs = _field(nodes[f"model_1/{layer}/{name}/resource"], 5)  # attr
        attributes = {_field(pair, 1)[0]: _field(pair, 2)[0] for pair in pairs}
        (tensor,) = _field(attributes[b"value"], 8)  # tensor
        dimensions = _field(_field(tensor, 2)[0], 2)  # tensor_shape, dim
        (content,) = _field(tensor, 4)  # tensor_content
        return np.frombuffer(content, "<f4").reshape([_field(d, 1)[0] for d in dimensions])

    _save(read, folder)


def _save_torch(
    members: Sequence[StateDict], layers: dict[str, list[str]], leak: float, folder: Path
) -> None:
    """`layers` has torch's names for each kind of layer, in the order of this layout."""
    tensors = {
        # Transposing turns a kernel's (out, in, width) around, and leaves a vector as it is.
        f"{kind}.{number}.{part}": np.array(
            [member[f"{layer}.{_TORCH_PARTS.get(part, part)}"].T for member in members], order="C"
        )
        for kind, (_, parts) in _LAYERS.items()
        for number, layer in enumerate(layers[kind], 1)
        for part in parts
    }
    tensors |= {"epsilon": np.full(len(members), 1e-5), "leak": np.full(len(members), leak)}
    folder.mkdir(exist_ok=True)
    save_file(tensors, folder / WEIGHTS_FILE)


def openspliceai(fetched: Path, folder: Path) -> None:
    """A state dict for each member. Every fifth of its units is a skip."""
    convs, norms = ["initial_conv", "initial_skip.conv"], []
    for index in range(20):
        unit = f"residual_units.{index}"
        if index % 5 == 4:
            convs.append(f"{unit}.conv")
        else:
            convs += [f"{unit}.conv1", f"{unit}.conv2"]
            norms += [f"{unit}.batchnorm1", f"{unit}.batchnorm2"]
    members = [read_state_dict(fetched / f"model_10000nt_rs{seed}.pt") for seed in range(10, 15)]
    _save_torch(members, {"conv": [*convs, "final_conv"], "norm": norms}, 0.1, folder)


def pangolin(fetched: Path, folder: Path) -> None:
    """Three state dicts for each tissue. They go in its folder, with that tissue's head alone."""
    convs, norms = ["conv1", "skip"], []
    for index in range(16):
        block = f"resblocks.{index}"
        convs += [f"{block}.conv1", f"{block}.conv2"]
        norms += [f"{block}.bn1", f"{block}.bn2"]
        if index % 4 == 3:
            convs.append(f"convs.{index // 4}")
    for index, tissue in enumerate(_PANGOLIN_TISSUES):
        members = [read_state_dict(fetched / f"final.{n}.{2 * index}.3.v2") for n in (1, 2, 3)]
        layers = {"conv": [*convs, f"conv_last{2 * index + 1}"], "norm": norms}
        _save_torch(members, layers, 0.0, folder / tissue)
