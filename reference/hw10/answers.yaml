a: {w1: [1], b1: [0], w2: [1], b2: 0}
b: {w1: [1, 1], b1: [0, -2], w2: [1, 1], b2: 0}
interval: [-1, 2]
outside: {x: 3, a: 3, b: 4}
samples_determine_function: false
agreement_on_interval_is_global: false
