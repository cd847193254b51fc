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
    hint: Do in general what you did for your own pair. To check a twin, plot it over the network.
  - id: agree
    title: Deciding whether two networks agree
    points: 25
    public_points: 4
    knowledge: [relu-pieces]
    hint: >-
      The difference of two line networks is a line network too. Sketch it for one pair, and follow
      your code through that pair.
  - id: conclusions
    title: What agreement shows
    points: 5
    knowledge: [capacity-vs-optimisation]
    lesson: generalisation
    hint: Try to build a counterexample to each statement.
  - id: discussion
    title: Discussion
    points: 15
    knowledge: [relu-pieces, capacity-vs-optimisation]
    lesson: generalisation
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
    hint: >-
      They must be equal from `lo` to `hi`, both included. At the input shown, write out what `b2` and
      each unit add in both networks, and see which terms do not match. An extra unit is harmless where
      it is inactive.
    items: [counterexample, twin]
  same-everywhere:
    title: The networks are the same function
    lesson: generalisation
    hint: >-
      Write out their difference, unit by unit. It must be 0 on the interval, and bend away from 0
      somewhere beyond it.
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
