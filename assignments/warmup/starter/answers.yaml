# Replace every TODO. Write a number as 3, -0.25 or 1/4, and a list as [3, -0.25].

# One number.
affine_fit_at_1_1: TODO

# h is a list of two numbers, and y is one number.
sum_at_1_1:
  h: TODO
  y: TODO

# z and h are lists of two numbers, and y is one number.
difference_at_half_1:
  z: TODO
  h: TODO
  y: TODO

# true or false.
half_1_fixed_by_truth_table: TODO

# A list of four numbers, for the inputs (0, 0), (0, 1), (1, 0) and (1, 1).
difference_without_relu: TODO

# Whole numbers.
parameters:
  2-2-1: TODO
  2-8-1: TODO
