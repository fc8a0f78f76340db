import os

import numpy as np
import pytest
import torch

from seqwarrant.models.splicing.checkpoints import read_state_dict
from seqwarrant.spec.errors import UserError


def test_tensors_and_their_views_are_read_as_torch_saved_them(tmp_path):
    state = torch.nn.BatchNorm1d(3).state_dict()
    state["view"] = torch.arange(24.0).reshape(2, 3, 4)[1:, ::2].transpose(0, 2)
    torch.save(state, tmp_path / "model.pt")
    found = read_state_dict(tmp_path / "model.pt")
    assert list(found) == list(state)
    for name, tensor in state.items():
        np.testing.assert_array_equal(found[name], tensor.numpy(), strict=True)


def test_a_file_that_calls_a_function_is_refused_and_not_run(tmp_path):
    class Call:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"weight": Call()}, tmp_path / "model.pt")
    with pytest.raises(UserError, match=r"model\.pt is not .* asks for 'posix\.mkdir'"):
        read_state_dict(tmp_path / "model.pt")
    assert not (tmp_path / "ran").exists()


def test_a_file_of_another_kind_is_named(tmp_path):
    (tmp_path / "model.pt").write_text("<html>")
    with pytest.raises(UserError, match=r"model\.pt is not a torch file"):
        read_state_dict(tmp_path / "model.pt")
