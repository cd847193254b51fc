affine_fit_at_1_1: 2  # vary: f"affine_fit_at_{key(sum_at)}", sum(sum_at)
sum_at_1_1:  # vary: f"sum_at_{key(sum_at)}"
  h: [2, 1]  # vary: [sum(sum_at), sum(sum_at) - 1]
  y: 0  # vary: 2 - sum(sum_at)
difference_at_half_1:  # vary: f"difference_at_{key(difference_at)}"
  z: [-0.5, 0.5]  # vary: differences(*difference_at)
  h: [0, 0.5]  # vary: [max(z, 0) for z in differences(*difference_at)]
  y: 0.5  # vary: max(differences(*difference_at))
half_1_fixed_by_truth_table: false  # vary: f"{key(difference_at)}_fixed"
difference_without_relu: [0, 0, 0, 0]
parameters:
  2-2-1: 9  # vary: f"2-{widths[0]}-1", 4 * widths[0] + 1
  2-8-1: 33  # vary: f"2-{widths[1]}-1", 4 * widths[1] + 1
