title: Why did training fail?
tier: Foundation
points: 100

items:
  - id: causes
    title: What the evidence establishes
    points: 20
    public_points: 3
    knowledge: [capacity-vs-optimisation]
    hint: For each cause, ask whether anything else could still explain the same record.
  - id: capacity-case
    title: A failure of capacity
    points: 20
    knowledge: [capacity-vs-optimisation]
    hint: Draw your points, and look for a spot that lies between points of each class.
  - id: optimisation-case
    title: A failure of optimisation
    points: 20
    knowledge: [capacity-vs-optimisation]
    hint: Choose the witness first and take `y` from it. Then look for a start that descent cannot fix.
  - id: implementation-case
    title: A failure of implementation
    points: 20
    knowledge: [capacity-vs-optimisation]
    hint: Compare both gradients with central differences yourself, one entry at a time.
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
      All three causes make runs fail, so failures cannot tell them apart. A check that was never
      run rules nothing out.
    items: [causes]
  certificate-invalid:
    title: The certificate does not hold
    lesson: causes
    hint: The weights must not be negative, and must average both classes to the same point.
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
    hint: A wrong formula can be right by accident, often at 0, at 1 or at a minimum. Try another `W0`.
    items: [implementation-case]
  fixed-gradient-wrong:
    title: The fixed gradient is not the gradient
    lesson: causes
    hint: Differentiate `loss` exactly as you wrote it, with every constant factor and the chain rule.
    items: [implementation-case]
