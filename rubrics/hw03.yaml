title: ReLU breakpoints
tier: Foundation
points: 100

items:
  - id: breakpoints
    title: The breakpoints of your network
    points: 15
    knowledge: [relu-pieces]
    hint: For each unit, find the input at which its pre-activation is 0.
  - id: pieces
    title: The pieces of your network
    points: 25
    knowledge: [relu-pieces]
    hint: To check a piece, put an input from inside it into the network, unit by unit, and into your line.
  - id: boundaries
    title: Where the pieces meet
    points: 10
    knowledge: [relu-pieces]
    hint: Put the breakpoint into the formula of the piece on its left, then of that on its right.
  - id: enumerate
    title: The pieces of any network
    points: 30
    public_points: 6
    knowledge: [relu-pieces]
    hint: Work out the pieces of a small network by hand, and compare each step with what your code does.
  - id: edge-cases
    title: Unusual networks
    points: 20
    knowledge: [relu-pieces]
    hint: Work out such a network by hand with the handout's rules, and compare each step with your code.
  - id: diagram
    title: The interval diagram
    points: 0
    knowledge: [relu-pieces]
    review:
      file: diagram.png
      criteria:
        - id: intervals
          text: Marks both breakpoints, shows where each unit is active, and gives each piece's formula.
          points: 0

mistakes:
  breakpoint-sign:
    title: A breakpoint has the wrong sign
    lesson: relu
    hint: Solve `w1[j] * x + b1[j] = 0` for `x`. To check the result, put it back in.
    items: [breakpoints, enumerate]
  breakpoint-missed:
    title: A breakpoint is missing
    lesson: relu
    hint: Every unit whose `w1` is not 0 has a breakpoint, and a piece ends at each one.
    items: [breakpoints, pieces, enumerate, edge-cases]
  active-side-flipped:
    title: A unit is active on the wrong side
    lesson: relu
    hint: >-
      A unit is active where `w1[j] * x + b1[j] > 0`. Try an input on each side of its
      breakpoint.
    items: [pieces, enumerate]
  duplicate-breakpoint:
    title: A breakpoint is listed twice
    lesson: relu
    hint: A breakpoint counts once, however many units switch there, and no piece has zero width.
    items: [breakpoints, edge-cases]
  zero-weight-division:
    title: A breakpoint was sought for a weight of 0
    lesson: relu
    hint: >-
      A unit whose `w1` is 0 ignores `x`. It has no breakpoint, and its bias alone decides whether
      it is active.
    items: [edge-cases]
  output-bias-dropped:
    title: The output bias was left out
    lesson: relu
    hint: "`b2` is added whichever units are active, so it is part of every intercept."
    items: [pieces, boundaries, enumerate, edge-cases]
