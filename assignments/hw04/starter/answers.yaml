# Make up one case of your own for each cause. Replace every TODO.
# Write a list as [1, 2, 3], a list of points as [[0, 0], [4, 0]], and a number as 2, 0.5 or 1/3.

capacity:
  points: TODO
  labels: TODO
  mix: TODO

optimisation:
  x: TODO
  y: TODO
  witness:
    w1: TODO
    b1: TODO
    w2: TODO
    b2: TODO
  start:
    w1: TODO
    b1: TODO
    w2: TODO
    b2: TODO
