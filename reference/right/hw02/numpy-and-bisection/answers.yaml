network:
  w1: (3, -0.7)
  b1: (-1, 1.4)
  w2: (2, 1/2)
  b2: -1
none:
  kind: Affine
  interval: (0, 1)
  slope: 5.65
  intercept: -2.3
relu:
  kind: piecewise affine
  interval: [0.333, 2]  # from one kink to the other
  slope: 113/20
  intercept: -2.3
tanh:
  kind: smooth_bounded
  interval: [-10, -2.286]
  value: -2.5
saturated_everywhere: no
