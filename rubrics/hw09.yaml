title: Wide against deep
tier: Advanced
optional: true
points: 100
imports: [torch]
limits:
  call_seconds: 30
  total_seconds: 120

items:
  - id: task
    title: A task that needs a hidden layer
    points: 15
    public_points: 3
    knowledge: [xor]
    hint: >-
      `make_data()` gives the same three separate splits every time, each of 32 to 512 points, for a
      task with fairly even classes that no straight line solves.
  - id: cost
    title: Parameters and multiply-adds
    points: 20
    public_points: 4
    knowledge: [capacity-vs-optimisation]
    lesson: experiments
    hint: >-
      `cost` returns `parameters` and `macs` for any list of widths, where each neighbouring pair is
      one layer. Try it on the handout's example.
  - id: protocol
    title: A fair protocol
    points: 15
    public_points: 3
    knowledge: [capacity-vs-optimisation]
    lesson: experiments
    hint: >-
      The handout's table gives the rules for `wide`, `deep`, `seeds`, `steps` and `budget`. Go
      through `answers.yaml` with it, one key at a time.
  - id: run-table
    title: Every run
    points: 20
    knowledge: [relu-pieces, capacity-vs-optimisation]
    lesson: experiments
    hint: >-
      This item needs a `run` that trains a ReLU logit model, the same for the same arguments, and a
      `runs.csv` with its figures for each network and each seed.
  - id: selection
    title: Choosing on validation data
    points: 10
    knowledge: [capacity-vs-optimisation]
    lesson: experiments
    hint: >-
      `select_by` is `mean`, `median` or `best`, and `selected` is the network, `wide` or `deep`,
      that this rule picks from the `val_loss` column.
  - id: report
    title: The report
    points: 20
    knowledge: [relu-pieces, capacity-vs-optimisation]
    lesson: experiments
    review:
      criteria:
        - id: design
          text: >-
            Describes the task and the protocol, with what was held equal and what was not, and what
            each split was used for.
          points: 5
        - id: results
          text: Compares the gap between the networks with the spread over seeds, failures included.
          points: 5
        - id: explanation
          text: Explains the result in terms of ReLU pieces, keeping capacity apart from optimisation.
          points: 5
        - id: limits
          text: Gives the selected network's test accuracy, and says how far the conclusion reaches.
          points: 5

mistakes:
  task-is-linear:
    title: A straight line nearly solves the task
    lesson: xor
    hint: >-
      Such a task cannot tell one hidden layer from three. Make the classes surround each other, or
      alternate as in XOR.
    items: [task]
  splits-overlap:
    title: The splits share points
    lesson: experiments
    hint: >-
      A point that was trained on, or selected on, is no test. Find the point shown in both splits,
      and trace how each came by it.
    items: [task]
  budgets-unmatched:
    title: The two networks differ too much in size
    lesson: experiments
    hint: >-
      Change a network's hidden widths until the two parameter counts, biases included, differ by at
      most 10% of the larger. With a wider gap, a win may come from size and not from shape.
    items: [protocol]
  bias-not-counted:
    title: The biases were not counted
    lesson: layers
    hint: Each unit has one bias. It costs no multiplication, but it is a parameter.
    items: [cost, protocol]
  macs-confused-with-parameters:
    title: Multiply-adds are mixed up with parameters
    lesson: experiments
    hint: Each weight costs one multiply-add for a sample. A bias is a parameter, but costs none.
    items: [cost, protocol]
  selected-on-test:
    title: The choice fits the test accuracy, but not your rule
    lesson: experiments
    hint: >-
      Work your rule out on `val_loss` alone. The test accuracy must play no part: once the test
      split has guided a choice, it no longer measures that choice fairly.
    items: [selection]
  runs-dropped:
    title: Runs are missing from the table
    lesson: experiments
    hint: Report both networks for every seed in `seeds`, however the run went.
    items: [run-table]
  table-not-reproduced:
    title: The table does not reproduce here
    lesson: experiments
    hint: >-
      Each row holds what `run` gives on the CPU for the widths, seed and steps in `answers.yaml`:
      the mean loss on `val`, and the accuracy on `test`.
    items: [run-table]
  trained-on-held-out:
    title: The model is trained on `val` or `test`
    lesson: experiments
    hint: >-
      A score on points that the model has learnt from says nothing of new ones. In `run`, take the
      points and the labels from `train` alone, and then write the table again.
    items: [run-table]
