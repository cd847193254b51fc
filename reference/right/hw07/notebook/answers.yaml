accuracy:
  train: 100.0%
  interpolation: 64.3%
  extrapolation: 80.4%
follows_from_fitting_four_points:
  represents_xor: Yes
  this_run_converged: Yes
  right_inside_square: No
  right_outside_square: No
  every_seed_converges: No
  outputs_are_calibrated: No
