"""The mistakes that the engine names in any course, by watching torch. A rubric may reword them."""

from __future__ import annotations

from grader.result import Mistake
from grader.text import _

TRAINING_MISTAKES = {
    "missing-zero-grad": Mistake(
        _("The gradients are not cleared between steps"),
        _(
            "`backward()` adds to the gradients that are already there. Clear them once for every "
            "step, with `optimiser.zero_grad()` before `backward()`."
        ),
    ),
    "gradients-cleared-before-step": Mistake(
        _("The gradients are cleared before they are used"),
        _(
            "Nothing may clear the gradients between `backward()` and the step. The order is "
            "`zero_grad()`, `backward()`, `step()`, for every update."
        ),
    ),
    "step-before-backward": Mistake(
        _("A step has no `backward()` before it"),
        _(
            "A step uses the gradients that `backward()` computes. Call `loss.backward()` first, "
            "and `optimiser.step()` after it."
        ),
    ),
    "never-stepped": Mistake(
        _("Weights get gradients, but no update follows"),
        _(
            "`backward()` only computes gradients. Call `optimiser.step()` after it, inside the "
            "loop. If you update by hand, change each weight in place, as in `p -= lr * p.grad`."
        ),
    ),
    "optimiser-recreated": Mistake(
        _("The optimiser is made anew during training"),
        _(
            "A new optimiser has forgotten the momentum and the averages of the last one. Make it "
            "once, before the loop."
        ),
    ),
    "parameters-not-optimised": Mistake(
        _("Weights of the model are left out of training"),
        _(
            "Compare the weights that you update with those that `forward` uses. "
            "`model.parameters()` gives only what that model holds when it is called: its layers, "
            "also in an `nn.ModuleList` but not in a plain list, and each `nn.Parameter`."
        ),
    ),
    "detached-graph": Mistake(
        _("The gradient is cut off on its way to the weights"),
        _(
            "No gradient passes `.detach()`, `.data`, `.item()`, `torch.tensor(...)`, NumPy, "
            "`argmax` or `torch.no_grad()`. Keep them off the way from the weights to the loss."
        ),
    ),
    "wrong-mode": Mistake(
        _("Dropout or batch normalisation is in the wrong mode"),
        _(
            "Dropout and batch normalisation follow the model's mode. Call `model.train()` before "
            "each stretch of training and `model.eval()` before each evaluation, and give "
            "`F.dropout` the argument `training=self.training`."
        ),
    ),
    "sigmoid-before-logits-loss": Mistake(
        _("The sigmoid is applied twice"),
        _(
            "`BCEWithLogitsLoss` applies the sigmoid itself. Give it the logits, and use a sigmoid "
            "only to report probabilities."
        ),
    ),
    "softmax-before-cross-entropy": Mistake(
        _("The softmax is applied twice"),
        _(
            "`CrossEntropyLoss` applies the softmax itself. Give it the logits, and use a softmax "
            "only to report probabilities."
        ),
    ),
    "label-broadcast": Mistake(
        _("The outputs and the labels differ in shape"),
        _(
            "Shapes such as `[B, 1]` and `[B]` broadcast to `[B, B]`, which pairs every output "
            "with every label. Give both the same shape, for example with `.squeeze(1)`."
        ),
    ),
    "trained-on-held-out": Mistake(
        _("The model learns from data outside its training set"),
        _(
            "A score on data that the model has learnt from says nothing of new data. Train on the "
            "training split alone, and only measure on the others."
        ),
    ),
}
