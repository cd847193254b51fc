symmetric: zeros
saturated: large

units_differ_after_training:
  zeros: false
  random: true
  large: true

zeros_stay_equal_with_unequal_output_weights: false
