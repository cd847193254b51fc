title: A training loop
points: 100
imports: [torch]

items:
  - {id: model, title: A network with dropout, points: 15}
  - {id: evaluate, title: Evaluation, points: 20, public_points: 10}
  - {id: train, title: Training in mini-batches, points: 45, public_points: 15}
  - {id: best, title: Keeping the best epoch, points: 20}

mistakes:
  softmax-in-model:
    title: The network ends in a softmax
    hint: It should return logits. The cross-entropy applies the softmax itself.
    items: [model]
  gradients-clipped:
    title: The gradients are clipped
    hint: That changes the steps, and the handout asks for plain SGD with momentum.
    items: [train]
  last-batch-dropped:
    title: The last, smaller batch is left out
    hint: Every sample takes part in every epoch, even if the batch size does not divide their number.
    items: [train]
  not-shuffled:
    title: The batches are the same in every epoch
    hint: Draw a new order at the start of each epoch, for example with `torch.randperm`.
    items: [train]
  best-weights-not-copied:
    title: The model ends with the last epoch's weights
    hint: "`state_dict()` shares its tensors with the model. Keep a `copy.deepcopy` of it, and load that."
    items: [best]
