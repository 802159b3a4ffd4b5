"""Kernels at any frame rate."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from saccadia.attention.dynamics import PAPER_DYNAMICS, load_dynamics
from saccadia.attention.modes import Mode
from saccadia.hal.support.errors import InputError

SHIPPED = load_dynamics()


@given(st.floats(0, 1e3), st.sampled_from([PAPER_DYNAMICS, SHIPPED]))
def test_every_step_has_a_kernel_that_keeps_the_modes_shares(dt, dynamics):
    kernel, shares = dynamics.kernel(dt), dynamics.kernel(100)[0]
    assert kernel.min() >= 0
    np.testing.assert_allclose(kernel.sum(axis=1), 1, atol=1e-4)
    np.testing.assert_allclose(shares @ kernel, shares, atol=1e-4)


def test_the_paper_preset_is_equation_16_at_30_hz():
    order = [Mode.SACCADE, Mode.FIXATION, Mode.PURSUIT]
    printed = [[0.1, 0.45, 0.45], [0.48, 0.48, 0.04], [0.57, 0.05, 0.38]]
    np.testing.assert_allclose(PAPER_DYNAMICS.kernel(1 / 30)[np.ix_(order, order)], printed)


@pytest.mark.parametrize("rate", [25, 30, 60, 240])
def test_fixations_last_as_long_at_any_rate(rate):
    leaving = 1 - SHIPPED.kernel(1 / rate)[Mode.FIXATION, Mode.FIXATION]
    assert 0.3 < 1 / rate / leaving < 0.45


@pytest.mark.parametrize(
    "text", ["", "[]", "{", '{"format": 1}', pytest.param("[" * 10**5, id="deep")]
)
def test_a_file_that_is_no_model_is_refused_by_name(tmp_path, text):
    (tmp_path / "model.json").write_text(text)
    with pytest.raises(InputError, match=r"model\.json"):
        load_dynamics(tmp_path / "model.json")
