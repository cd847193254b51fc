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
  gradients-added-up:
    title: The gradients of earlier batches are kept
    hint: "`backward` sets `weight_grad` and `bias_grad` anew. Write `=`, and not `+=`."
    items: [linear]
  slope-one-at-zero:
    title: ReLU passes the gradient where its input is exactly 0
    hint: The slope there is 0, so compare with `>`, and not `>=`.
    items: [relu]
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
  probability-underflows:
    title: A tiny probability is rounded to 0 before its logarithm is taken
    hint: Never form it. Its logarithm is the shifted logit minus the log of the sum of exponentials.
    items: [loss]
  entry-not-restored:
    title: An entry of `x` stays moved
    hint: Put each entry back before you go on to the next, or move it in a copy.
    items: [gradcheck]
  one-sided-difference:
    title: The difference is one-sided
    hint: Compare `f` at `x + h` with `f` at `x - h`, and divide by `2 * h`.
    items: [gradcheck]
