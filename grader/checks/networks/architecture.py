"""Whether a model is the network that was asked for."""

from __future__ import annotations

from collections.abc import Mapping

from grader.checks import Handle, _, fail
from grader.checks.networks.mlp import Mlp


def expect_architecture(
    mlp: Mlp,
    widths: list[int],
    activation: str,
    at: Handle,
    mistakes: Mapping[str, str] | None = None,
    *,
    needs_biases: bool = True,
) -> None:
    """These widths, with biases, this activation between the layers, and nothing after the last.

    `mistakes` names what it is to have `"none"` between the layers, or `"sigmoid"` (say) after.
    """
    named = mistakes or {}
    if mlp.widths != widths:
        message = _("The model has widths {found}, not {asked}.", found=mlp.widths, asked=widths)
        fail(message, at=at)
    if needs_biases and not mlp.has_biases:
        layer = [layer.bias is None for layer in mlp.layers].index(True) + 1
        hint = _(
            "Leave `bias=True` in `nn.Linear`. A bias of your own must be an `nn.Parameter` "
            "that `model.parameters()` finds (in an `nn.ParameterList`, not a plain list), "
            "and be added in `forward`."
        )
        message = _("Layer {layer} adds no bias that is a parameter of the model.", layer=layer)
        fail(message, at=at, hint=hint)
    if mlp.activation == "none":
        message = _(
            "The model has no activation between its layers. It needs `{asked}`.", asked=activation
        )
        fail(message, at=at, mistake=named.get("none"))
    if mlp.activation != activation:
        message = _(
            "The model uses `{found}` between its layers, not `{asked}`.",
            found=mlp.activation,
            asked=activation,
        )
        fail(message, at=at)
    if (last := mlp.output_activation) != "none":
        message = _(
            "The model applies `{name}` after its last layer, where there should be nothing.",
            name=last,
        )
        fail(message, at=at, mistake=named.get(last))
