shapes:
  X: [3, 2]  # vary: [batch, inputs]
  W1: [4, 2]  # vary: [hidden, inputs]
  b1: [4]  # vary: [hidden]
  Z1: [3, 4]  # vary: [batch, hidden]
  H: [3, 4]  # vary: [batch, hidden]
  W2: [1, 4]  # vary: [outputs, hidden]
  b2: [1]  # vary: [outputs]
  Y: [3, 1]  # vary: [batch, outputs]

parameters:
  layer1: 12  # vary: hidden * (inputs + 1)
  layer2: 5  # vary: outputs * (hidden + 1)
  total: 17  # vary: hidden * (inputs + 1) + outputs * (hidden + 1)

single_sample:
  alone: [2]  # vary: [inputs]
  batched: [1, 2]  # vary: [1, inputs]
  hidden: [1, 4]  # vary: [1, hidden]
  output: [1, 1]  # vary: [1, outputs]

batch_axis: 0
total_with_batch_300: 17  # vary: hidden * (inputs + 1) + outputs * (hidden + 1)
