"""Points on three spirals."""

import torch


def make_spirals(count: int, seed: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Return points of shape `(count, 2)`, and the spiral that each is on."""
    generator = torch.Generator().manual_seed(seed)
    labels = torch.randint(3, (count,), generator=generator)
    radius = 0.2 + 2 * torch.rand(count, generator=generator)
    angle = 1.5 * radius + labels * 2 * torch.pi / 3 + 0.2 * torch.randn(count, generator=generator)
    return torch.stack([radius * angle.cos(), radius * angle.sin()], dim=1), labels
