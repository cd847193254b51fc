network: {w1: [1, -2], b1: [0, 1], w2: [1, 1], b2: 0}
breakpoints: [0, 1/2]
pieces:
  - {lo: -inf, hi: 0, active: [0, 1], slope: -2, intercept: 1}
  - {lo: 0, hi: 1/2, active: [1, 1], slope: -1, intercept: 1}
  - {lo: 1/2, hi: inf, active: [1, 0], slope: 1, intercept: 0}
boundaries:
  - {x: 0, left: 1, right: 1}
  - {x: 1/2, left: 1/2, right: 1/2}
