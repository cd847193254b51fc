symmetric: Zeros
saturated: "large"
units_differ_after_training: {zeros: no, random: yes, large: yes}
zeros_stay_equal_with_unequal_output_weights: 0
