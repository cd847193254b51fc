title: Equal on an interval, different outside
tier: Extension
optional: true
points: 100

items:
  - id: counterexample
    title: Your own pair of networks
    points: 35
    knowledge: [relu-pieces]
    hint: Write out the formula of each network on the interval, and again at `outside.x`.
  - id: twin
    title: A twin for any network
    points: 20
    knowledge: [relu-pieces]
    hint: Do in general what you did for your own pair.
  - id: agree
    title: Deciding whether two networks agree
    points: 25
    public_points: 4
    knowledge: [relu-pieces]
    hint: The difference of two line networks is a line network too. Where can it bend?
  - id: conclusions
    title: What agreement shows
    points: 5
    knowledge: [capacity-vs-optimisation]
    hint: Try to build a counterexample to each statement.
  - id: discussion
    title: Discussion
    points: 15
    knowledge: [relu-pieces, capacity-vs-optimisation]
    review:
      criteria:
        - id: proof
          text: Proves that the pair is equal on the whole interval, and not only at some inputs.
          points: 5
        - id: method
          text: Explains why the inputs or pieces that `agree` examines are enough.
          points: 5
        - id: generalisation
          text: Says what follows for a trained network, between its samples and beyond them.
          points: 5

mistakes:
  differ-inside-interval:
    title: The networks differ inside the interval
    lesson: relu
    hint: Whatever tells them apart must contribute nothing from `lo` to `hi`, both included.
    items: [counterexample, twin]
  same-everywhere:
    title: The networks are the same function
    lesson: generalisation
    hint: Reordering or rescaling units changes the parameters, but not what they compute.
    items: [counterexample, twin]
  sampled-not-proved:
    title: Sampling missed a narrow difference
    lesson: generalisation
    hint: >-
      However fine a grid is, a bump fits between two of its points. Let the networks say where to
      look.
    items: [agree]
  endpoints-only:
    title: Only the ends of the interval were compared
    lesson: relu
    hint: Two straight lines that meet at both ends are equal. A network may bend in between.
    items: [agree]
  parameters-compared:
    title: Parameters were compared, not functions
    lesson: generalisation
    hint: Many different sets of parameters compute the same function on an interval.
    items: [agree]
  overclaim:
    title: The claim goes beyond the evidence
    lesson: generalisation
    hint: What a network does where you looked says nothing of what it does where you did not.
    items: [conclusions]
