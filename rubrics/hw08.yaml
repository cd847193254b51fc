title: Dead ReLUs
tier: Applied
points: 100
imports: [torch]

items:
  - id: data-and-witness
    title: Data that the network can fit
    points: 20
    public_points: 4
    knowledge: [relu-pieces, capacity-vs-optimisation]
    hint: Compare `X`, `Y` and `WITNESS` with each condition that the handout sets for them.
  - id: starts
    title: An active start and a dead one
    points: 20
    public_points: 4
    knowledge: [relu-pieces]
    hint: Build each start twice, print its weights, and go through the conditions in the handout.
  - id: records
    title: Training, and what it records
    points: 30
    public_points: 6
    knowledge: [relu-pieces, capacity-vs-optimisation]
    hint: >-
      Compare `train` and its records with the handout's recipe, point by point, and look for anything
      that it does besides. The worked example has figures to test it on.
  - id: conclusions
    title: Conclusions
    points: 15
    knowledge: [capacity-vs-optimisation]
    hint: Compare each entry of `answers.yaml` with its definition in the handout, and with your two runs.
  - id: explanation
    title: Why the dead start stays dead
    points: 15
    knowledge: [relu-pieces, capacity-vs-optimisation]
    hint: Answer the three questions of the handout in `writeup.md`, from your own records.
    review:
      criteria:
        - id: gradient
          text: Uses the chain rule to show which parameters of the dead start get a gradient.
          points: 6
        - id: floor
          text: Derives the lowest loss that the dead start can reach, and compares it with the run.
          points: 4
        - id: evidence
          text: Names the cause, gives the evidence against the other two, and suggests a remedy.
          points: 5

mistakes:
  witness-does-not-fit:
    title: The witness does not fit the data
    lesson: causes
    hint: Work out the witness at that input, unit by unit. Or let your code compute `Y` from `WITNESS`.
    items: [data-and-witness]
  target-is-affine:
    title: A straight line fits the data too well
    lesson: merging
    hint: >-
      Plot your samples. They need a bend between the smallest input and the largest, and one that is
      large enough for every straight line to miss them.
    items: [data-and-witness]
  dead-not-dead:
    title: The dead start is not dead
    lesson: dead-units
    hint: >-
      Each unit needs `w * x + b < 0` at every sample. A bias below `-abs(w) * max(abs(X))` makes
      sure of it.
    items: [starts]
  active-not-active:
    title: The active start has a dead unit
    lesson: dead-units
    hint: Each unit needs `w * x + b > 0` at one sample at least. Raise its bias, or turn its weight round.
    items: [starts]
  active-does-not-learn:
    title: The active run does not learn
    lesson: dead-units
    hint: >-
      Look at its loss curve. If it is still falling, raise `LR`; if it jumps or blows up, lower it.
      If no rate helps, try another start, with the units' bends spread over your inputs and output
      weights that are not 0.
    items: [records]
  label-broadcast:
    title: The targets are broadcast against the outputs
    lesson: training
    hint: >-
      `[B, 1]` minus `[B]` has shape `[B, B]`, and the best fit to that is a constant. Give the
      outputs and the targets the same shape.
    items: [records]
  missing-zero-grad:
    title: The gradients are not cleared between steps
    lesson: training
    hint: >-
      `backward()` adds to the gradients that are already there. Call `optimiser.zero_grad()` once in
      every step, before `backward()`.
    items: [records]
  wrong-loss:
    title: The loss is not the mean squared error
    lesson: training
    hint: Take the mean of the squared errors, as `nn.MSELoss()` does.
    items: [records]
  wrong-learning-rate:
    title: The updates are not of the size that `LR` gives
    lesson: training
    hint: >-
      An update is `LR` times the gradient of the MSE. Print the rate that you use, and look for any
      other factor between the loss and the update.
    items: [records]
  sample-variance:
    title: Your floor is what dividing by `n - 1` gives
    hint: The loss is a mean over all `n` samples. `torch.var` divides by `n - 1` unless `correction=0`.
    items: [conclusions]
  failure-taken-as-proof:
    title: A cause is claimed without its evidence
    lesson: causes
    hint: A failed run proves nothing by itself. Ask what your witness and your active run rule out.
    items: [conclusions]
  table-not-reproduced:
    title: A reported loss does not reproduce here
    lesson: experiments
    hint: >-
      Report the last loss of a full run from a newly built model, as the code that you hand in
      gives it on the CPU.
    items: [conclusions]
