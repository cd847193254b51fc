title: Three function classes
tier: Foundation
points: 100
imports: [torch]

items:
  - id: kinds
    title: What each activation can express
    points: 10
    knowledge: [linear-collapse, relu-pieces, tanh-saturation]
    hint: Sketch one unit under each activation, then the sum of two.
  - id: intervals
    title: Your network on three intervals
    points: 25
    knowledge: [linear-collapse, relu-pieces, tanh-saturation]
    hint: To check an answer, put both ends of its interval into your network, unit by unit.
  - id: merge-affine
    title: Merging two affine layers
    points: 15
    public_points: 3
    knowledge: [linear-collapse]
    hint: Put the first layer's formula into the second, and collect the terms with `x`.
  - id: local-affine
    title: The affine map near one input
    points: 15
    public_points: 3
    knowledge: [relu-pieces]
    hint: Near `x`, the active units pass their input on and the others give 0.
  - id: responsive-interval
    title: Where a Tanh unit still responds
    points: 15
    public_points: 3
    knowledge: [tanh-saturation]
    hint: First find the pre-activations at which the slope of Tanh equals `eps`, then solve for `x`.
  - id: explanation
    title: Sketches and explanation
    points: 20
    knowledge: [linear-collapse, relu-pieces, tanh-saturation]
    review:
      criteria:
        - id: sketches
          text: Sketches the network under all three activations, with each chosen interval marked.
          points: 8
        - id: collapse
          text: Explains why layers with no activation stay affine, however many there are.
          points: 4
        - id: pieces
          text: Explains why the ReLU formula holds on the chosen interval, and where it stops.
          points: 4
        - id: saturation
          text: Explains where the Tanh network is nearly flat, and what that does to gradients.
          points: 4

mistakes:
  bias-not-propagated:
    title: The hidden bias did not go through the output layer
    lesson: merging
    hint: The second layer multiplies all that the first one gives it, bias included.
    items: [intervals, merge-affine, local-affine]
  relu-mask-ignored:
    title: Inactive units were counted
    lesson: relu
    hint: >-
      A unit is active only where its pre-activation, bias included, is above 0. Elsewhere it gives 0,
      so neither its weights nor its bias reach the output.
    items: [intervals, local-affine]
  interval-crosses-kink:
    title: The interval has a kink inside it
    lesson: relu
    hint: One formula holds only while no unit switches on or off. Stay on one side of each breakpoint.
    items: [intervals]
  interval-not-saturated:
    title: A unit is not saturated on the whole interval
    lesson: tanh
    hint: Each unit needs `|z| >= 3` at both ends of the interval, with the same sign of `z` at both.
    items: [intervals]
  interval-reversed:
    title: The ends of an interval are the wrong way round
    hint: The smaller end comes first.
    items: [intervals, responsive-interval]
