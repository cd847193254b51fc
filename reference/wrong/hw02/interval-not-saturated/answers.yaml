network: {w1: [1, -2], b1: [0, 1], w2: [1, 1], b2: 0}
none: {kind: affine, interval: [-1, 1], slope: -1, intercept: 1}
relu: {kind: piecewise-affine, interval: [1, 2], slope: 1, intercept: 0}
tanh: {kind: smooth-bounded, interval: [-5, 5], value: 0}
saturated_everywhere: false
