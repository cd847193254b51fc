# With no activation the slopes cancel, and Tanh is also flat between the two units.
network: {w1: [1, 1], b1: [5, -5], w2: [1, -1], b2: 1}
none: {kind: affine, interval: [-100, 100], slope: 0, intercept: 11}
relu: {kind: piecewise-affine, interval: [-9, -5], slope: 0, intercept: 1}
tanh: {kind: smooth-bounded, interval: [-2, 2], value: 3}
saturated_everywhere: False
