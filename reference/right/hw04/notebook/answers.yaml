capacity:
  points: [[-1, 0], [1, 0], [0, -1], [0, 3]]
  labels: [0, 0, 1, 1]
  mix: [1/2, 1/2, 3/4, 1/4]
optimisation:
  # Equal units stay equal, and one kink cannot make a V.
  x: [-2, -1, 0, 1, 2]
  y: [2, 1, 0, 1, 2]
  witness: {w1: [1, -1], b1: [0, 0], w2: [1, 1], b2: 0}
  start: {w1: [0.5, 0.5], b1: [0.1, 0.1], w2: [1, 1], b2: 0}
