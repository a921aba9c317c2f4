import numpy as np
import pytest

pytestmark = pytest.mark.models


def test_an_adapter_holds_for_its_own_call_only(text_models):
    judge, pair = text_models.entailment, ("I have moved my desk.", "I live in Hull.")
    before = judge.infer(*pair)
    assert not np.isclose(judge.outdates(*pair), before.contradiction, atol=0.01)
    assert judge.infer(*pair) == before
