"""torch, matplotlib and pandas, used as learners use them."""

import subprocess
import sys

import pytest

TORCH = """
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
torch.set_num_threads(8)
torch.use_deterministic_algorithms(True)

class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(1, 1)

    def forward(self, x):
        return self.layer(x)

def act():
    torch.seed()
    model = Net().to(device)
    optimiser = torch.optim.Adam(model.parameters())
    data = TensorDataset(torch.ones(42, 1))
    seen = 0
    for (x,) in DataLoader(data, 6, num_workers=2, persistent_workers=True, pin_memory=True):
        torch.compile(model)(x).sum().backward()
        optimiser.step()
        seen += len(x)
    torch.save(model, "whole.pt")
    torch.save(model.state_dict(), "weights.pt")
    torch.load("whole.pt", weights_only=False).load_state_dict(torch.load("weights.pt"))
    return seen * torch.get_num_threads()

torch.set_grad_enabled(False)
"""


def test_training_saving_and_loading(machine):
    result = machine.grade(TORCH, "usual")
    assert (str(result.item("act").message), result.notes, result.score) == ("", [], 100)


def test_a_model_saved_by_the_students_own_run(here):
    code = """
        import pickle
        class Net:
            answer = 42
        def act(): return pickle.loads(b"c__main__\\nNet\\n)R.").answer
    """
    assert here.grade(code).score == 100


def test_a_gpu_that_is_taken_for_granted(here):
    result = here.grade("import torch\ndef act(): return torch.tensor(42).cuda()", "usual")
    assert "graded on a CPU" in str(result.item("act").message)


def test_a_tensor_past_the_memory_limit(here):
    result = here.grade("import torch\ndef act(): return torch.ones(10**9)", "usual")
    assert (result.item("act").status, result.score) == ("limit", 50)


def test_pandas(here):
    pytest.importorskip("pandas")
    code = """
        import pandas as pd
        pd.DataFrame({"x": [40, 2]}).to_csv("table.csv")
        display(pd.read_csv("table.csv"))
        def act(): return pd.read_csv("table.csv")["x"].sum()
    """
    result = here.grade(code, "usual")
    assert (result.notes, result.score) == ([], 100)


def test_plotting_in_graded_code_never_waits(machine):
    code = """
        import matplotlib.pyplot as plt
        def act():
            plt.matplotlib.use("TkAgg")
            plt.plot([1, 2]); plt.savefig("first.png"); plt.show(); plt.pause(100)
            return 42
    """
    result = machine.grade(code, "usual")
    assert (result.notes, result.score) == ([], 100)


def test_unseeded_code_is_seeded_the_same_on_every_run(here):
    code = """
        import random, numpy as np, torch
        def act(): print(random.random(), np.random.rand(), np.random.default_rng().random(),
                         torch.rand(1).item())
    """
    first, second = (here.grade(code, "usual").output for _time in range(2))
    assert first == second
    assert len(first.split()) == 4


PROFILED = """
import torch

def act():
    optimiser = torch.optim.SGD([torch.ones(1, requires_grad=True)], lr=1)
    optimiser.step()
    with torch.autograd.profiler.profile() as profile:
        optimiser.step()
    return 42 * sum(event.name == "Optimizer.step#SGD.step" for event in profile.function_events)
"""


def test_a_profiler_sees_the_steps_of_an_optimiser(machine):
    result = machine.grade(PROFILED, "usual")
    assert (str(result.item("act").message), result.score) == ("", 100)


OPTIMISED = """
import torch

def weights():
    found = []
    for kind in (torch.optim.SGD, torch.optim.AdamW, torch.optim.RMSprop):
        weight = torch.tensor([1.0, -2.0], requires_grad=True)
        optimiser = kind([weight], lr=0.1)
        schedule = torch.optim.lr_scheduler.StepLR(optimiser, 2)
        for _step in range(5):
            optimiser.zero_grad()
            weight.pow(2).sum().backward()
            optimiser.step()
            schedule.step()
            optimiser.load_state_dict(optimiser.state_dict())
        found += weight.tolist()
    return found
"""


def test_optimisers_give_torchs_own_numbers_without_its_compiler(new_machine):
    plain = subprocess.check_output([sys.executable, "-c", f"{OPTIMISED}\nprint(weights())"])
    act = f"def act():\n    assert weights() == {plain.decode().strip()}\n"
    act += "    import sys\n    return 42 - ('torch.' + '_dynamo' in sys.modules)"
    with new_machine("current").grading() as fresh:  # which has imported nothing for others
        result = fresh.grade(OPTIMISED + act, "usual")
    assert (str(result.item("act").message), result.score) == ("", 100)


@pytest.mark.parametrize(
    ("use", "module"),
    [
        ("torch.use_deterministic_algorithms(True)", "torch._dynamo"),
        ("x.backward(torch.ones(2))", "sympy"),
    ],
)
def test_a_slow_part_of_torch_is_imported_ahead_for_code_that_needs_it(new_machine, use, module):
    code = f"""
    import sys, torch
    def act():
        was_there = {list(module)} in map(list, sys.modules)
        x = torch.ones(2, requires_grad=True)
        {use}
        return 42 * was_there
    """
    with new_machine("current").grading() as fresh:
        assert fresh.grade(code, "usual").score == 100
