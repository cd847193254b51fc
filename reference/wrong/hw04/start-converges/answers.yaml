capacity:
  points: [[0, 0], [1, 1], [0, 1], [1, 0]]
  labels: [0, 0, 1, 1]
  mix: [1, 1, 1, 1]
optimisation:
  x: [-1, 0, 1]
  y: [1, 0, 1]
  witness: {w1: [1, -1], b1: [0, 0], w2: [1, 1], b2: 0}
  start: {w1: [1, -1], b1: [0.2, 0.2], w2: [1, 1], b2: 0}
