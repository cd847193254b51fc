shapes: {
  X: (3, 2), W1: 4x2, b1: 4,  # vary: (batch, inputs), f"{hidden}x{inputs}", hidden
  Z1: 3×4, H: "torch.Size([3, 4])",  # vary: f"{batch}×{hidden}", [batch, hidden]
  W2: (1, 4), b2: (1,), Y: 3 x 1}  # vary: (outputs, hidden), (outputs,), batch, outputs
# vary: hidden * (inputs + 1), f"{outputs * (hidden + 1)}.0", hidden * (inputs + 1) + outputs * (hidden + 1)
parameters: {layer1: 12, layer2: 5.0, total: "17"}

single_sample:
  alone: (2,)  # vary: inputs
  batched: （1，2）  # vary: inputs
  hidden: 【1，4】  # vary: hidden
  output: [1, 1]  # vary: [1, outputs]
batch_axis: 0
total_with_batch_300: 17  # vary: hidden * (inputs + 1) + outputs * (hidden + 1)
