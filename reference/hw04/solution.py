def causes(evidence):
    found = []
    if evidence["reference_check"] == "fail":
        found.append("implementation")
    if evidence["impossibility_proof"]:
        found.append("capacity")
    if evidence["reference_check"] == "pass" and evidence["witness_fits"]:
        found.append("optimisation")
    return found


DATA = [(0, 1), (1, 3), (2, 2)]
W0 = [1.0, -1.0]  # vary: weights(slope)


def loss(w):
    return sum((w[0] * x + w[1] - y) ** 2 for x, y in DATA) / len(DATA)


def buggy_gradient(w):
    errors = [(x, w[0] * x + w[1] - y) for x, y in DATA]
    return [sum(2 * e * x for x, e in errors), sum(2 * e for x, e in errors)]


def fixed_gradient(w):
    return [entry / len(DATA) for entry in buggy_gradient(w)]
