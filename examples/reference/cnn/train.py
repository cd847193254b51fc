"""Makes model.pt. Run it beside shapes.py."""

import torch
from classifier import as_inputs, build_model
from shapes import make_images

if __name__ == "__main__":
    torch.manual_seed(0)
    model = build_model()
    optimiser = torch.optim.Adam(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.03, total_steps=600)
    for step in range(600):
        images, labels = make_images(64, seed=step)
        loss = torch.nn.functional.cross_entropy(model(as_inputs(images)), torch.tensor(labels))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    torch.save(model.state_dict(), "model.pt")
