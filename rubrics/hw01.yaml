title: Shapes and parameter counts
tier: Foundation
points: 100
imports: [torch]

items:
  - id: shapes
    title: The shapes in a forward pass
    points: 25
    knowledge: [affine-layers, batch-axes]
    hint: Follow the batch through the layers, and write each shape down as you go.
  - id: parameter-count
    title: Counting parameters
    points: 15
    knowledge: [affine-layers]
    hint: Count the entries of each weight matrix and each bias vector.
  - id: batch-axis
    title: One sample and many
    points: 10
    knowledge: [batch-axes]
    hint: Read in the handout which samples, and which step of the network, the entry is about.
  - id: layer-table
    title: A table of layers for any widths
    points: 30
    public_points: 6
    knowledge: [affine-layers, batch-axes]
    hint: Work out a small table by hand, and compare `layer_table` with it, one key at a time.
  - id: build-mlp
    title: Building the network
    points: 20
    public_points: 4
    knowledge: [affine-layers]
    hint: Print what `build_mlp` returns, and compare it with each thing that the handout asks for.

mistakes:
  weights-transposed:
    title: The weight matrix is transposed
    lesson: layers
    hint: >-
      A weight matrix is `[out, in]`, with one row for each unit of the layer. The constructor takes
      them the other way round: `nn.Linear(in, out)`.
    items: [shapes, layer-table, build-mlp]
  bias-not-counted:
    title: The biases were not counted
    lesson: layers
    hint: Each unit has one bias, and it is trained just as the weights are.
    items: [parameter-count, layer-table]
  batch-counted:
    title: The batch size got into the parameters
    lesson: batches
    hint: Every sample goes through the same weights and biases, so the batch size changes neither.
    items: [shapes, parameter-count, batch-axis, layer-table]
  no-activation:
    title: There is no activation between the layers
    lesson: merging
    hint: >-
      Without ReLU between them, the layers collapse into a single affine map. In `forward`, keep
      its result, as in `x = torch.relu(x)`.
    items: [build-mlp]
  activation-on-output:
    title: There is an activation after the last layer
    lesson: logits
    hint: The output must be free to take any value, so nothing follows the last linear layer.
    items: [build-mlp]
