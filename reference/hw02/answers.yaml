network: {w1: [1, -2], b1: [0, 1], w2: [1, 1], b2: 0}  # vary: layer(w1, b1)
none: {kind: affine, interval: [-1, 1], slope: -1, intercept: 1}  # vary: *line(w1, b1)
relu: {kind: piecewise-affine, interval: [1, 2], slope: 1, intercept: 0}  # vary: past_the_kinks(w1, b1), *line(w1, b1, only_rising=True)
tanh: {kind: smooth-bounded, interval: [3, 5], value: 0}  # vary: saturated(w1, b1)
saturated_everywhere: false
