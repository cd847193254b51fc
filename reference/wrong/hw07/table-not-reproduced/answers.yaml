accuracy:
  train: 1
  interpolation: 1
  extrapolation: 1
follows_from_fitting_four_points:
  represents_xor: true
  this_run_converged: true
  right_inside_square: false
  right_outside_square: false
  every_seed_converges: false
  outputs_are_calibrated: false
