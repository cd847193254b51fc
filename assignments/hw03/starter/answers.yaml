# Choose a network of your own, with two units and two different breakpoints. Replace every TODO.
# Write a list as [2, -1], and a number as 2, 0.5, 1/3, inf or -inf.

network:
  w1: TODO
  b1: TODO
  w2: TODO
  b2: TODO

breakpoints: TODO

# From left to right. `active` has a 1 or a 0 for each unit, as in [0, 1].
pieces:
  - lo: TODO
    hi: TODO
    active: TODO
    slope: TODO
    intercept: TODO
  - lo: TODO
    hi: TODO
    active: TODO
    slope: TODO
    intercept: TODO
  - lo: TODO
    hi: TODO
    active: TODO
    slope: TODO
    intercept: TODO

# At each breakpoint x, the value of the piece on its left and of the piece on its right.
boundaries:
  - x: TODO
    left: TODO
    right: TODO
  - x: TODO
    left: TODO
    right: TODO
