def output(net, x):
    units = zip(net["w1"], net["b1"], net["w2"])
    return net["b2"] + sum(v * max(w * x + b, 0) for w, b, v in units)


def twin(net, lo, hi):
    return {"w1": net["w1"] + [1], "b1": net["b1"] + [-hi], "w2": net["w2"] + [1], "b2": net["b2"]}


def agree(a, b, lo, hi):
    return a == b
