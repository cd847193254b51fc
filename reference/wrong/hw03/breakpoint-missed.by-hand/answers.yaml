network: {w1: [1, -2], b1: [1, 1], w2: [1, 1], b2: 2}
breakpoints: [-1]
pieces:
  - {lo: -inf, hi: -1, active: [0, 1], slope: -2, intercept: 3}
  - {lo: -1, hi: inf, active: [1, 1], slope: -1, intercept: 4}
boundaries:
  - {x: -1, left: 5, right: 5}
