import numpy as np

from dermwave_train.execution import cache
from dermwave_train.execution.runner import TaskRunner


def test_a_result_is_reused_only_for_the_same_inputs_and_software(tmp_path, monkeypatch):
    computed = []

    def square(number):
        computed.append(number)
        return {"square": np.array(number**2)}

    def squares(numbers):
        with TaskRunner(tmp_path / "cache.sqlite", jobs=1) as runner:
            return sorted(
                int(found["square"]) for _, found in runner.map("", square, numbers, lambda n: (n,))
            )

    assert (squares([2]), squares([2, 3]), computed) == ([4], [4, 9], [2, 3])
    monkeypatch.setattr(cache, "_LIBRARIES", ("numpy",))
    assert (squares([2]), computed) == ([4], [2, 3, 2])
