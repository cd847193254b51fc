# vary: batch, inputs, hidden, outputs
# A batch of 3 samples goes through a 2→4→1 network. Replace every TODO.
# Write a shape as [10, 7], or as [7] for a vector.

shapes:
  X: TODO
  W1: TODO
  b1: TODO
  Z1: TODO
  H: TODO
  W2: TODO
  b2: TODO
  Y: TODO

parameters:
  layer1: TODO
  layer2: TODO
  total: TODO

single_sample:
  alone: TODO
  batched: TODO
  hidden: TODO
  output: TODO

batch_axis: TODO
total_with_batch_300: TODO
