title: XOR, two widths, five seeds
tier: Applied
points: 100
imports: [torch]

items:
  - id: model
    title: The model
    points: 15
    public_points: 3
    knowledge: [xor, logits-loss]
    hint: Print the model, and compare its layers and its `forward` with the handout.
  - id: reproducible
    title: A random start that the seed decides
    points: 20
    public_points: 4
    knowledge: [init-symmetry]
    hint: Build twice with one seed and once with another, and compare the weights.
  - id: training
    title: The training loop
    points: 30
    public_points: 6
    knowledge: [logits-loss, xor]
    lesson: training
    hint: >-
      Compare `train` with the handout's recipe, point by point, and look for anything that it does
      besides. The worked example has figures to test it on.
  - id: run-table
    title: All ten runs, reported as they went
    points: 25
    knowledge: [xor, init-symmetry]
    hint: Compare `SEEDS`, and the rows and columns of `runs.csv`, with what the handout asks for.
  - id: reflection
    title: What the runs show
    points: 10
    knowledge: [xor, init-symmetry]
    hint: Answer the three questions of the handout in `writeup.md`, from your own table.
    review:
      criteria:
        - id: evidence
          text: Shows the loss curves, says how many runs were solved at each width, and what the failed ones predict, if any failed.
          points: 3
        - id: represent-or-find
          text: Keeps apart what two units can represent and what training finds.
          points: 4
        - id: seeds
          text: Explains why the start must be random, and what five seeds cannot show.
          points: 3

mistakes:
  sigmoid-before-logits-loss:
    title: The sigmoid is applied twice
    lesson: logits
    hint: >-
      `BCEWithLogitsLoss` applies the sigmoid itself. Give it the output of the last linear layer, and use
      `torch.sigmoid` only to report probabilities.
    items: [training]
  model-returns-probabilities:
    title: The model returns probabilities, not logits
    lesson: logits
    hint: End the model with its last linear layer. The sigmoid belongs to the loss.
    items: [model]
  no-activation:
    title: There is no activation between the layers
    lesson: merging
    hint: Two linear layers with nothing between them are one affine map, which cannot fit XOR.
    items: [model]
  unseeded-init:
    title: The seed does not decide all of the starting weights
    lesson: initialisation
    hint: >-
      Every draw must follow from `seed`. A layer draws its weights and its biases when it is created,
      so `torch.manual_seed(seed)` must come before that, inside `build_model`. NumPy and `random`
      have seeds of their own.
    items: [reproducible]
  symmetric-init:
    title: Some hidden units start out equal
    lesson: initialisation
    hint: >-
      Equal units get equal gradients, so they stay equal and act as one. Give each its own random
      weights, as `nn.Linear` does if you leave it alone.
    items: [reproducible]
  same-init-every-seed:
    title: Every seed gives the same start
    lesson: initialisation
    hint: The weights must be drawn from the argument `seed`, or five runs are one run five times.
    items: [reproducible]
  missing-zero-grad:
    title: The gradients are not cleared between steps
    lesson: training
    hint: >-
      `backward()` adds to the gradients that are already there. Call `optimiser.zero_grad()` once in
      every step, before `backward()`.
    items: [training]
  wrong-labels:
    title: The model is trained towards other labels than those of XOR
    lesson: xor
    hint: >-
      The label is 1 where the two inputs differ, and 0 where they are equal. Print each input beside
      its label, and see that your loss for label 1 falls as the logit rises.
    items: [training]
  wrong-loss:
    title: The loss is not the mean binary cross-entropy
    lesson: logits
    hint: Use `nn.BCEWithLogitsLoss()`, and leave its `reduction` at `"mean"`.
    items: [training]
  wrong-learning-rate:
    title: The learning rate is not 0.05
    lesson: training
    hint: Pass `lr=0.05` to Adam. Left out, the rate is 0.001.
    items: [training]
  runs-dropped:
    title: Some runs are missing from the table
    lesson: experiments
    hint: >-
      A failed run is a result, and reporting it costs nothing. Keep a row for every width and seed.
    items: [run-table]
  table-not-reproduced:
    title: The table does not reproduce here
    lesson: experiments
    hint: >-
      Make one such run by itself, on the CPU and with the code that you hand in. Work out each column
      as the handout defines it, and compare with the row. Then let that code write the table.
    items: [run-table]
