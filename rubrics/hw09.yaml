title: Wide against deep
tier: Advanced
optional: true
points: 100
imports: [torch]
limits:
  call_seconds: 10
  total_seconds: 50

items:
  - id: task
    title: A task that needs a hidden layer
    points: 15
    public_points: 3
    knowledge: [xor]
    hint: Draw all the points once, from a fixed seed, and then cut them into three splits.
  - id: cost
    title: Parameters and multiply-adds
    points: 20
    public_points: 4
    knowledge: [capacity-vs-optimisation]
    hint: Each neighbouring pair of widths is one layer. Count its weights and its biases apart.
  - id: protocol
    title: A fair protocol
    points: 15
    public_points: 3
    knowledge: [capacity-vs-optimisation]
    hint: Choose the deep network first, then find a width that gives the wide one as many parameters.
  - id: run-table
    title: Every run
    points: 20
    public_points: 6
    knowledge: [relu-pieces, capacity-vs-optimisation]
    hint: Have your code write `runs.csv`, with one row for each network and each seed.
  - id: selection
    title: Choosing on validation data
    points: 10
    knowledge: [capacity-vs-optimisation]
    hint: Apply your rule to the `val_loss` column, and to nothing else.
  - id: report
    title: The report
    points: 20
    knowledge: [relu-pieces, capacity-vs-optimisation]
    review:
      criteria:
        - id: design
          text: Describes the task and the protocol, with what was held equal and what was not.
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
    hint: >-
      Such a task cannot tell one hidden layer from three. Make the classes surround each other, or
      alternate as in XOR.
    items: [task]
  splits-overlap:
    title: The splits share points
    hint: >-
      A point that was trained on, or selected on, is no test. Drawing each split from the same seed
      repeats the points: draw them all at once, and cut them up.
    items: [task]
  budgets-unmatched:
    title: The two networks differ too much in size
    hint: >-
      Otherwise a win may come from size and not from shape. Change the wide network's width until
      the parameter counts, biases included, differ by at most 10% of the larger.
    items: [protocol]
  bias-not-counted:
    title: The biases were not counted
    hint: Each unit has one bias. It costs no multiplication, but it is a parameter.
    items: [cost, protocol]
  macs-confused-with-parameters:
    title: Multiply-adds are mixed up with parameters
    hint: Each weight costs one multiply-add for a sample. A bias is a parameter, but costs none.
    items: [cost, protocol]
  selected-on-test:
    title: The choice follows the test accuracy
    hint: >-
      Once the test split has guided a choice, it no longer measures that choice fairly. Choose by
      `val_loss` alone, and look at the test accuracy afterwards.
    items: [selection]
  runs-dropped:
    title: Runs are missing from the table
    hint: A run that went badly is a result too. Report both networks for every seed that you chose.
    items: [run-table]
  table-not-reproduced:
    title: The table does not reproduce here
    hint: >-
      Restart Python and write the table again, with the widths, seeds and steps in `answers.yaml`.
      Measure the loss on `val`, and the accuracy on `test` as a share from 0 to 1.
    items: [run-table]
