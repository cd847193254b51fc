title: Backpropagation in NumPy
points: 100
files: [tinynet/layers.py, tinynet/losses.py, tinynet/gradcheck.py]
forbid: [torch]

items:
  - {id: linear, title: The linear layer, points: 25, public_points: 5}
  - {id: relu, title: ReLU, points: 15}
  - {id: sequential, title: A chain of layers, points: 15}
  - {id: loss, title: Cross-entropy, points: 25, public_points: 5}
  - {id: gradcheck, title: The gradient check, points: 20, public_points: 5}

mistakes:
  bias-gradient-averaged:
    title: The bias's gradient is averaged over the batch
    hint: Every row uses the same bias, so their gradients add up. The loss does the averaging.
    items: [linear]
  mask-from-gradient:
    title: ReLU's mask is taken from the gradient
    hint: A gradient passes where the input of `forward` was positive, whatever its own sign.
    items: [relu]
  backward-not-reversed:
    title: The backward pass starts at the first layer
    hint: The gradient arrives at the last layer, and travels towards the first.
    items: [sequential]
  gradient-not-averaged:
    title: The loss is a mean, but its gradient is that of a sum
    hint: Divide the gradient by the number of rows too.
    items: [loss]
  overflow:
    title: Large logits overflow
    hint: Subtract each row's largest logit before `np.exp`. The probabilities stay the same.
    items: [loss]
  one-sided-difference:
    title: The difference is one-sided
    hint: Compare `f` at `x + h` with `f` at `x - h`, and divide by `2 * h`.
    items: [gradcheck]
