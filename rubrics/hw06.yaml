title: Three initialisations
tier: Applied
points: 100
imports: [torch]

items:
  - id: schemes
    title: The three hidden layers
    points: 20
    public_points: 4
    knowledge: [init-symmetry, tanh-saturation]
    hint: For each scheme, print the model and its hidden layer, and compare them with the handout.
  - id: controlled
    title: Nothing else varies
    points: 10
    public_points: 2
    knowledge: [init-symmetry]
    hint: Print the weights and biases for several schemes and seeds, twice each, and compare them with the handout.
  - id: probe
    title: Looking inside the network
    points: 25
    public_points: 5
    knowledge: [tanh-saturation]
    hint: Try `probe` on the handout's example and on a larger batch, twice each, and compare it with the handout.
  - id: training
    title: Plain gradient descent
    points: 10
    public_points: 2
    knowledge: [init-symmetry]
    lesson: training
    hint: Compare `train` with the handout's recipe, point by point, and with its worked example.
  - id: observations
    title: What each unit does
    points: 15
    knowledge: [tanh-saturation, init-symmetry]
    hint: Compare `SEED`, and the rows and columns of `observations.csv`, with what the handout asks for.
  - id: conclusions
    title: Conclusions
    points: 10
    knowledge: [tanh-saturation, init-symmetry]
    hint: Read them off your table, and run the two training experiments that the handout describes.
  - id: explanation
    title: Symmetry and saturation explained
    points: 10
    knowledge: [tanh-saturation, init-symmetry]
    hint: Answer the three questions of the handout in `writeup.md`, with figures from your own table.
    review:
      criteria:
        - id: symmetry
          text: Uses the gradient formula to explain when equal units stay equal.
          points: 4
        - id: saturation
          text: Explains what saturation does to each sample's share of the gradient, with figures from the table.
          points: 4
        - id: control
          text: Says why only the hidden weights may vary between the schemes.
          points: 2

mistakes:
  output-layer-varies:
    title: The output layer is not held fixed
    lesson: experiments
    hint: >-
      The hidden gradients depend on the output layer too, so it must be the same whatever the
      scheme and the seed: every weight 0.5, and the bias 0.
    items: [controlled]
  unseeded-init:
    title: The seed does not decide all of the starting weights
    lesson: initialisation
    hint: >-
      Inside `build_model`, give `seed` to the generator that draws the hidden weights, before it
      draws. `torch.manual_seed` seeds torch's own: not NumPy's, `random` or one that you create.
    items: [controlled]
  pre-activation-recorded:
    title: The values were taken before Tanh
    lesson: tanh
    hint: "`hidden` is what the hidden layer passes on, so every entry is between -1 and 1."
    items: [probe]
  stale-gradients:
    title: Old gradients are mixed in
    lesson: training
    hint: >-
      `backward()` adds to the gradients that are already there. Call `model.zero_grad()` at the
      start of `probe`.
    items: [probe]
  probe-updates-weights:
    title: Measuring changes the model
    lesson: training
    hint: "`probe` may compute gradients, but it must take no step and set no weight."
    items: [probe]
  missing-zero-grad:
    title: The gradients are not cleared between steps
    lesson: training
    hint: >-
      `backward()` adds to the gradients that are already there. Call `optimiser.zero_grad()` once in
      every step, before `backward()`.
    items: [training]
  detached-graph:
    title: The gradient is cut off on its way to the weights
    lesson: training
    hint: >-
      `backward()` needs the graph of the forward pass, so compute the loss outside `torch.no_grad()`
      and detach nothing on the way to it. No weight changes until an optimiser takes a step.
    items: [probe, training]
  wrong-loss:
    title: The loss is not the mean binary cross-entropy
    lesson: logits
    hint: Use `nn.BCEWithLogitsLoss()`, and leave its `reduction` at `"mean"`.
    items: [probe, training]
  wrong-learning-rate:
    title: The updates are not those of rate 0.1
    lesson: training
    hint: >-
      Print a weight and its gradient, before and after one pass of the loop. It should move by
      `-0.1` times the gradient of the mean loss, which `probe` gives as `grad_weight`.
    items: [training]
  symmetry-saturation-confused:
    title: Symmetry and saturation are mixed up
    lesson: initialisation
    hint: >-
      Symmetry compares units with each other. Saturation is about one unit by itself, and how near
      its output is to -1 or 1.
    items: [conclusions]
  table-not-reproduced:
    title: The table does not reproduce here
    lesson: experiments
    hint: >-
      Each row holds what `probe` gives on the CPU, for an untrained `build_model(scheme, SEED)`
      and the fixed batch, to within 0.005 or 1%.
    items: [observations]
