shapes:
  X: [3, 2]
  W1: [4, 2]
  b1: [4]
  Z1: [3, 4]
  H: [3, 4]
  W2: [1, 4]
  b2: [1]
  Y: [3, 1]

parameters:
  layer1: 8
  layer2: 4
  total: 12

single_sample:
  alone: [2]
  batched: [1, 2]
  hidden: [1, 4]
  output: [1, 1]

batch_axis: 0
total_with_batch_300: 12
