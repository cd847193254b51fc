title: Why did training fail?
tier: Foundation
points: 100

items:
  - id: causes
    title: What the evidence establishes
    points: 20
    public_points: 3
    knowledge: [capacity-vs-optimisation]
    hint: Compare `causes` with the handout, both the form of its result and the principle behind it.
  - id: capacity-case
    title: A failure of capacity
    points: 20
    knowledge: [capacity-vs-optimisation]
    hint: Draw your points, and check the case against each thing that the handout asks for.
  - id: optimisation-case
    title: A failure of optimisation
    points: 20
    knowledge: [capacity-vs-optimisation]
    hint: Check the samples against the handout, then the witness, and then the start.
  - id: implementation-case
    title: A failure of implementation
    points: 20
    knowledge: [capacity-vs-optimisation]
    hint: Call your three functions at `W0`, and check the results against each thing that the handout asks for.
  - id: criteria
    title: Telling the causes apart
    points: 20
    knowledge: [capacity-vs-optimisation]
    review:
      criteria:
        - id: capacity
          text: Explains why the certificate rules out every affine threshold.
          points: 5
        - id: optimisation
          text: Explains why descent fails from the start, and what the witness rules out.
          points: 5
        - id: implementation
          text: Describes the bug, and how the gradient check exposes it.
          points: 5
        - id: procedure
          text: Gives an order of checks for a failed run, and says why more failures prove nothing.
          points: 5

mistakes:
  failure-taken-as-proof:
    title: A cause was claimed without its evidence
    lesson: causes
    hint: >-
      All three causes make runs fail, so each needs evidence of its own that leaves no other
      explanation.
    items: [causes]
  certificate-invalid:
    title: The certificate does not hold
    lesson: causes
    hint: A certificate shows one spot that is an average of each class, with no negative weight.
    items: [capacity-case]
  witness-does-not-fit:
    title: The witness does not fit the data
    lesson: causes
    hint: Until some network of this width fits, the cause could still be capacity.
    items: [optimisation-case]
  start-converges:
    title: Descent succeeds from this start
    lesson: dead-units
    hint: Look for a start at which the gradients that are needed vanish, or the steps overshoot.
    items: [optimisation-case]
  bug-not-detectable:
    title: The bug does not show at `W0`
    lesson: causes
    hint: >-
      Some entry must be off by more than 0.01 and more than 1%. Print both gradients at a few other
      points. If they differ that much there, move `W0`. If not, change the bug.
    items: [implementation-case]
  fixed-gradient-wrong:
    title: The fixed gradient is not the gradient
    lesson: causes
    hint: >-
      It must be the slope of a smooth `loss`, exactly as you wrote that. Print the two beside each
      other for a few values of `w`, with the slope from central differences.
    items: [implementation-case]
