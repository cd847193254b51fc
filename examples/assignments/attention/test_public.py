from grader.checks import Draw, like_reference


@like_reference("attention")
def test_without_a_mask(draw: Draw) -> object:
    """`attention` is right for one sequence, without a mask."""
    import torch
    from lm.model import attention

    q, k, v = torch.tensor(draw.normal(3, 1, 5, 4)).float()
    return attention(q, k, v)


@like_reference("adamw")
def test_first_step(draw: Draw) -> object:
    """The first step of `AdamW` is right."""
    import torch
    from lm.optim import AdamW

    weight = torch.nn.Parameter(torch.tensor(draw.normal(4)).float())
    weight.grad = torch.tensor(draw.normal(4)).float()
    AdamW([weight], lr=0.1).step()
    return {"weight": weight}
