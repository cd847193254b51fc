affine_fit_at_1_1: 2.0
sum_at_1_1: {h: [2.0, 1.0], y: 0.0}
difference_at_half_1: {z: [-1/2, 1/2], h: [0, 1/2], y: 1/2}
half_1_fixed_by_truth_table: No
difference_without_relu: (0, 0, 0, 0)
parameters: {2-2-1: 9, 2-8-1: 33}
