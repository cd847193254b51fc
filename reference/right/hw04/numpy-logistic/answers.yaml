capacity:
  points:
    - (0, 0)
    - (1, 2)
    - (3, 6)
    - (5, -1)
  labels: [1, 0, 1, 0]
  mix: [0.67, 1, 0.33, 0]
optimization:
  # The inputs are so large that steps of 0.01 overshoot, and the unit never fires again.
  x: [100, 200, 300]
  y: [-10, -20, -30]
  witness:
    w1: [0.3]
    b1: [0]
    w2: [-1/3]
    b2: 0
  start:
    w1: [-1e-2]
    b1: [9]
    w2: [1]
    b2: 0
