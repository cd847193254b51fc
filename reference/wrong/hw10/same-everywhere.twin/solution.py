def output(net, x):
    units = zip(net["w1"], net["b1"], net["w2"])
    return net["b2"] + sum(v * max(w * x + b, 0) for w, b, v in units)


def twin(net, lo, hi):
    return {"w1": net["w1"] + [1], "b1": net["b1"] + [-hi], "w2": net["w2"] + [0], "b2": net["b2"]}


def agree(a, b, lo, hi):
    kinks = [-bias / w for net in (a, b) for w, bias in zip(net["w1"], net["b1"]) if w != 0]
    inputs = [lo, hi] + [x for x in kinks if lo < x < hi]
    return all(abs(output(a, x) - output(b, x)) < 1e-6 for x in inputs)
