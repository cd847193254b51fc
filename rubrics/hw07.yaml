title: Interpolation, extrapolation and honest claims
tier: Applied
points: 100
imports: [torch]
limits:
  call_seconds: 50  # `fit` is about five times slower under watch
  total_seconds: 120

items:
  - id: sample-design
    title: Designing the samples
    points: 30
    public_points: 6
    knowledge: [capacity-vs-optimisation]
    lesson: generalisation
    hint: >-
      `target` is XOR at the corners and gives every label. `samples.csv` lists the four corners,
      and at least 12 different points, with both labels, both inside the square and outside it.
  - id: evaluate
    title: Accuracy for each split
    points: 20
    public_points: 4
    knowledge: [logits-loss]
    hint: >-
      For each split that is present, `evaluate` returns its `count` and its `accuracy`, from 0 to
      1. Try it on the handout's example.
  - id: results
    title: The model and its results
    points: 15
    public_points: 6
    knowledge: [logits-loss, capacity-vs-optimisation]
    lesson: generalisation
    hint: >-
      This item needs a `fit()` that trains the same logit model on the corners every time, and that
      model's accuracy, from 0 to 1, on each split of your `samples.csv`.
  - id: claims
    title: What follows from four points
    points: 15
    knowledge: [capacity-vs-optimisation]
    lesson: generalisation
    hint: >-
      Answer all six claims with `true` or `false`. A claim follows only if no run that fits the
      corners could make it false.
  - id: statement
    title: An honest statement
    points: 20
    knowledge: [capacity-vs-optimisation]
    lesson: generalisation
    review:
      criteria:
        - id: design
          text: >-
            States the labelling rule, how the points of each split were chosen, and what the model
            was trained on.
          points: 5
        - id: results
          text: Gives each split's accuracy and count, and says where the model goes wrong.
          points: 5
        - id: supported
          text: Keeps apart what the model can represent, what training found and how it generalises.
          points: 5
        - id: limits
          text: Names two things that the experiment does not show, and a way to test each.
          points: 5

mistakes:
  train-point-in-evaluation:
    title: A training point is used for evaluation
    lesson: generalisation
    hint: >-
      The model has been shown the corners, so getting them right says nothing about new points.
      List each corner once, as `train`, and nowhere else.
    items: [sample-design]
  region-mislabelled:
    title: A point is in the wrong split
    lesson: generalisation
    hint: >-
      Only the corners are `train`. Any other point with both coordinates from 0 to 1, edges
      included, is `interpolation`. One coordinate outside that range makes it `extrapolation`.
    items: [sample-design]
  labels-contradict-target:
    title: A label is not what `target` gives
    hint: >-
      Each label must be what the `target` that you hand in gives at the coordinates as written. To
      be sure of that, have your code read each point back from the table, and label it.
    items: [sample-design]
  logit-threshold:
    title: The logits are cut at the wrong place
    lesson: logits
    hint: >-
      A probability of 0.5 is a logit of 0. Predict 1 exactly when `logit >= 0`. Try logits of
      -0.1, 0 and 0.1, which should predict 0, 1 and 1.
    items: [evaluate]
  splits-pooled:
    title: The splits are counted together
    lesson: generalisation
    hint: >-
      One overall figure lets easy points hide the hard ones. Count the samples and the right
      predictions within each split.
    items: [evaluate]
  overclaim:
    title: A claim goes beyond the evidence
    lesson: generalisation
    hint: >-
      The training loss speaks of four points and of one run. A claim may turn out to be true and
      still not follow from that.
    items: [claims]
  table-not-reproduced:
    title: An accuracy does not reproduce here
    lesson: experiments
    hint: >-
      Each figure is that of `fit()` on one split of the `samples.csv` that you hand in, to within
      0.005. It is measured on the CPU, in evaluation mode, and a logit of 0 or more predicts 1.
    items: [results]
  trained-on-held-out:
    title: The model is trained on more than the corners
    lesson: generalisation
    hint: >-
      Every other point is held out, to show what the model does where it was told nothing. Train on
      the four corners alone, and then measure the accuracies again.
      A corner with noise added is another point too.
    items: [results]
