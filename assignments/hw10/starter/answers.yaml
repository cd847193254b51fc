# Make up two line networks of your own. Replace every TODO.
# Write a list or an interval as [0, 4], and a number as 2, 0.5 or 1/3.

a:
  w1: TODO
  b1: TODO
  w2: TODO
  b2: TODO

b:
  w1: TODO
  b1: TODO
  w2: TODO
  b2: TODO

interval: TODO

# An input outside the interval at which they differ, and the output of each there.
outside:
  x: TODO
  a: TODO
  b: TODO

# true or false
samples_determine_function: TODO
agreement_on_interval_is_global: TODO
