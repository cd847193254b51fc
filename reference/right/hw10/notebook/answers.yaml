a: {w1: [1], b1: [0], w2: [0], b2: 5}
b: {w1: [1, 1, 1], b1: [-7, -8, -9], w2: [1, -2, 1], b2: 5}
interval: [0, 1]
outside: {x: 8, a: 5, b: 6}
samples_determine_function: False
agreement_on_interval_is_global: False
