network: {w1: [1, -2], b1: [1, 1], w2: [1, 1], b2: 2}  # vary: Working(w1, b1).layer()
breakpoints: [-1, 1/2]  # vary: Working(w1, b1).cuts
pieces:
  - {lo: -inf, hi: -1, active: [0, 1], slope: -2, intercept: 3}  # vary: Working(w1, b1).piece(0)
  - {lo: -1, hi: 1/2, active: [1, 1], slope: -1, intercept: 4}  # vary: Working(w1, b1).piece(1)
  - {lo: 1/2, hi: inf, active: [1, 0], slope: 1, intercept: 3}  # vary: Working(w1, b1).piece(2)
boundaries:
  - {x: -1, left: 5, right: 5}  # vary: Working(w1, b1).boundary(0)
  - {x: 1/2, left: 7/2, right: 7/2}  # vary: Working(w1, b1).boundary(1)
