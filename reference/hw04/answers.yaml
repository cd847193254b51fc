capacity:
  points: [[0, 0], [1, 1], [0, 1], [1, 0]]  # vary: corners(average)
  labels: [0, 0, 1, 1]
  mix: [1, 1, 1, 1]
optimisation:
  x: [-1, 0, 1]  # vary: data(samples)[0]
  y: [1, 0, 1]  # vary: data(samples)[1]
  witness: {w1: [1, -1], b1: [0, 0], w2: [1, 1], b2: 0}  # vary: vee(samples)
  start: {w1: [1, -1], b1: [-5, -5], w2: [1, 1], b2: 0}
