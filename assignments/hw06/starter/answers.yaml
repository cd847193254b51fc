# Replace every TODO. For these two, write zeros, random or large.
symmetric: TODO
saturated: TODO

# For the rest, write true or false.
units_differ_after_training:
  zeros: TODO
  random: TODO
  large: TODO

zeros_stay_equal_with_unequal_output_weights: TODO
