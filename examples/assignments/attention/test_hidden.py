from typing import Any

from grader.checks import Draw, inside, like_reference


@inside
def leaf(draw: Draw, *shape: int) -> Any:
    """A random tensor that collects its gradient."""
    import torch

    return torch.tensor(draw.normal(*shape), dtype=torch.float32, requires_grad=True)


@like_reference("attention")
def test_attention(draw: Draw) -> object:
    """Outputs and gradients are right with a mask, and any batch axes."""
    import torch
    from lm.model import attention

    q, k, v = leaf(draw, 2, 3, 4, 6), leaf(draw, 2, 3, 5, 6), leaf(draw, 2, 3, 5, 7)
    mask = torch.tensor([draw.sample([True, True, True, False, False], 5) for _ in range(4)])
    output = attention(q, k, v, mask)
    output.square().sum().backward()
    return {"output": output, "q.grad": q.grad, "k.grad": k.grad, "v.grad": v.grad}


@like_reference("heads", depends_on="attention")
def test_self_attention(draw: Draw) -> object:
    """`SelfAttention` gives the right outputs and gradients."""
    from lm.model import SelfAttention

    layer, x = SelfAttention(12, 3), leaf(draw, 2, 5, 12)
    for linear in (layer.query, layer.key, layer.value, layer.out):
        draw.fill(linear)
    output = layer(x)
    output.square().sum().backward()
    return {"output": output, "x.grad": x.grad}


@like_reference("adamw")
def test_many_steps(draw: Draw) -> object:
    """`AdamW` follows the handout for many steps, with its default settings."""
    from lm.optim import AdamW

    weight = leaf(draw, 2, 3)
    optimiser, start = AdamW([weight]), weight.detach().clone()
    for _ in range(30):
        weight.grad = leaf(draw, 2, 3).detach()
        optimiser.step()
    return {"weight": weight, "change": weight - start}


@like_reference("adamw")
def test_groups(draw: Draw) -> object:
    """`AdamW` follows each group's settings, and skips a parameter without a gradient."""
    from lm.optim import AdamW

    a, b = leaf(draw, 4), leaf(draw, 3)
    groups = [{"params": [a]}, {"params": [b], "betas": (0.5, 0.8), "weight_decay": 0.3}]
    optimiser = AdamW(groups, lr=0.1, eps=0.05)
    for used in ([a, b], [b], [a], [a, b]):
        optimiser.zero_grad()
        for weight in used:
            weight.sin().sum().backward()
        optimiser.step()
        optimiser.param_groups[0]["lr"] /= 2
    return {"a": a, "b": b}
