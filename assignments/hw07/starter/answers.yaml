# Replace every TODO.

# The accuracy of fit() on each split of samples.csv, from 0 to 1.
accuracy:
  train: TODO
  interpolation: TODO
  extrapolation: TODO

# true if the claim follows from the training loss alone, false if it does not.
follows_from_fitting_four_points:
  represents_xor: TODO
  this_run_converged: TODO
  right_inside_square: TODO
  right_outside_square: TODO
  every_seed_converges: TODO
  outputs_are_calibrated: TODO
