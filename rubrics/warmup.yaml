title: Two XOR networks by hand, one by training
tier: Warm-up
points: 100
imports: [torch]
limits:
  call_seconds: 10

items:
  - id: dense
    title: One layer
    points: 25
    public_points: 5
    knowledge: [affine-layers]
    hint: Compare `dense` with the handout, both what it returns and which inputs it refuses.
  - id: xor
    title: XOR from two ReLU units
    points: 15
    public_points: 3
    knowledge: [xor]
    hint: Compare `xor` with the handout, both what it returns and which inputs it refuses.
  - id: forward
    title: A forward pass
    points: 20
    public_points: 4
    knowledge: [affine-layers]
    hint: Run `forward` on the handout's example, with ReLU and without, and look at all that it returns.
  - id: fit
    title: Learning XOR
    points: 15
    public_points: 3
    knowledge: [xor, logits-loss]
    hint: Compare `fit_xor` with the handout, both the model that it must return and the recipe.
  - id: by-hand
    title: By hand
    points: 25
    knowledge: [xor, linear-collapse]
    hint: Read the handout's definition of each entry, and work it out on paper one step at a time.

mistakes:
  zip-truncates:
    title: Lists of different lengths were cut to fit
    lesson: layers
    hint: >-
      `zip` stops at the end of its shortest list and says nothing, and a loop over one list's
      indices skips the rest of another. Compare the lengths first, or use `zip(..., strict=True)`.
    items: [dense]
  bias-not-counted:
    title: Not every bias was counted
    lesson: layers
    hint: Each unit has one bias, the output unit too, and it is trained just as the weights are.
    items: [by-hand]
  no-activation:
    title: The activation is missing
    lesson: merging
    hint: >-
      The hidden values go through an activation before the next layer sees them. Without it, two
      layers are one affine map, and no affine map gives XOR.
    items: [dense, xor, forward, fit, by-hand]
