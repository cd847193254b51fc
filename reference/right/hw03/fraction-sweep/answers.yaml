network:
  w1: (3, 0.7)
  b1: (-1, 0.2)
  w2: (30, -1)
  b2: 0.1
breakpoints: [0.333, -0.286]
pieces:
  - lo: -∞
    hi: -2/7
    active: [false, false]
    slope: 0
    intercept: 0.1
  - lo: -0.29
    hi: 0.33
    active: [no, yes]
    slope: -0.7
    intercept: -0.1
  - lo: 1/3
    hi: +inf
    active: [True, True]
    slope: 89.3
    intercept: -30.1
boundaries:
  - x: 0.33
    left: -0.333
    right: -1/3
  - x: -2/7
    left: 0.1
    right: 0.1
