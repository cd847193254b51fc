# Both are x/10 on the interval, but only b goes on being so.
a:
  w1: [1/3]
  b1: [1]
  w2: [0.3]
  b2: -0.3
b:
  w1: (0.1, -0.1)
  b1: (0, 0)
  w2: (1, -1)
  b2: 0
interval: (-3, 1e3)
outside:
  x: -10/3
  a: -0.3
  b: -0.33
samples_determine_function: No
agreement_on_interval_is_global: 0
