# Choose a network of your own, with two units. Replace every TODO.
# Write a list or an interval as [2, 5], and a number as 2, 0.5 or 1/3.
# Each kind is one of: smooth-bounded, affine, piecewise-affine.

network:
  w1: TODO
  b1: TODO
  w2: TODO
  b2: TODO

none:
  kind: TODO
  interval: TODO
  slope: TODO
  intercept: TODO

relu:
  kind: TODO
  interval: TODO
  slope: TODO
  intercept: TODO

tanh:
  kind: TODO
  interval: TODO
  value: TODO

# true or false
saturated_everywhere: TODO
