# Replace every TODO. Write a number as 3, -0.25 or 1/4, and a list as [3, -0.25].

# One number.
affine_fit_at_1_1: TODO  # vary: f"affine_fit_at_{key(sum_at)}"

# h is a list of two numbers, and y is one number.
sum_at_1_1:  # vary: f"sum_at_{key(sum_at)}"
  h: TODO
  y: TODO

# z and h are lists of two numbers, and y is one number.
difference_at_half_1:  # vary: f"difference_at_{key(difference_at)}"
  z: TODO
  h: TODO
  y: TODO

# true or false.
half_1_fixed_by_truth_table: TODO  # vary: f"{key(difference_at)}_fixed"

# A list of four numbers, for the inputs (0, 0), (0, 1), (1, 0) and (1, 1).
difference_without_relu: TODO

# Whole numbers.
parameters:
  2-2-1: TODO  # vary: f"2-{widths[0]}-1"
  2-8-1: TODO  # vary: f"2-{widths[1]}-1"
