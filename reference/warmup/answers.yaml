affine_fit_at_1_1: 2
sum_at_1_1:
  h: [2, 1]
  y: 0
difference_at_half_1:
  z: [-0.5, 0.5]
  h: [0, 0.5]
  y: 0.5
half_1_fixed_by_truth_table: false
difference_without_relu: [0, 0, 0, 0]
parameters:
  2-2-1: 9
  2-8-1: 33
