title: Multilayer perceptrons and activation functions
languages: [en, zh]
first: [warmup]

knowledge:
  affine-layers:
    title: Affine layers
    lesson: layers
    summary: A layer multiplies by a weight matrix and adds a bias.
  batch-axes:
    title: Batch axes
    lesson: batches
    summary: The first axis counts samples, and no parameter depends on it.
  linear-collapse:
    title: Linear collapse
    lesson: merging
    summary: Without an activation, any stack of layers is one affine map.
  relu-pieces:
    title: ReLU pieces
    lesson: relu
    summary: A ReLU network is affine wherever its activation pattern stays the same.
  tanh-saturation:
    title: Tanh saturation
    lesson: tanh
    summary: Far from zero, Tanh is nearly flat and passes back almost no gradient.
  xor:
    title: XOR
    lesson: xor
    summary: No straight line separates XOR, but one hidden layer can.
  init-symmetry:
    title: Initialisation and symmetry
    lesson: initialisation
    summary: Units that start alike and are treated alike stay alike.
  logits-loss:
    title: Logits and loss
    lesson: logits
    summary: The model returns logits, and the loss applies the sigmoid once.
  capacity-vs-optimisation:
    title: Capacity and optimisation
    lesson: causes
    summary: What a network can represent is not what training finds, nor how it generalises.
