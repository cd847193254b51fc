a: {w1: [1], b1: [0], w2: [1], b2: 0}  # vary: Pair(interval, ends).a()
b: {w1: [1, 1], b1: [0, -2], w2: [1, 1], b2: 0}  # vary: Pair(interval, ends).b()
interval: [-1, 2]  # vary: interval or [-1, 2]
outside: {x: 3, a: 3, b: 4}  # vary: Pair(interval, ends).outside()
samples_determine_function: false
agreement_on_interval_is_global: false
