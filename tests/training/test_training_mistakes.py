"""Each mistake is named alone and with its line, and right loops are accused of nothing."""

import pytest

CHECKS = '''
@check("training")
def test_fit(student):
    """Fails whatever the work does."""
    x, held = np.random.default_rng(0).normal(size=(2, 16, 4, 4))
    hold_out(held)
    student.fit(tensor(x, "float32"), tensor(np.arange(16) % 2, "int64"), tensor(held))
    fail("Unrelated.")
'''
HEAD = "import copy\nimport torch\nfrom torch import nn\nimport torch.nn.functional as F\n"
BODIES = {
    "cnn": (
        "nn.Sequential(nn.Conv1d(4, 4, 3, padding=1), nn.BatchNorm1d(4), nn.ReLU())",
        "self.body(x)",
    ),
    "rnn": ("nn.LSTM(4, 4, 2, batch_first=True, dropout=0.2)", "self.body(x)[0]"),
    "transformer": ("nn.TransformerEncoderLayer(4, 2, 8, batch_first=True)", "self.body(x)"),
}
PROGRAM = """
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = {}
        self.head = nn.Linear(4, 2)

    def forward(self, x):
        h = {}
        return self.head(h.mean(1))

class Momentum:
    def __init__(self, weights):
        self.weights = list(weights)
        self.speeds = [torch.zeros_like(p) for p in self.weights]

    def zero_grad(self):
        for p in self.weights:
            p.grad = None

    def step(self):
        for p, v in zip(self.weights, self.speeds):
            if p.grad is not None:
                p.data -= 0.01 * v.mul_(0.9).add_(p.grad)

def fit(x, y, held):
    model = Net()
    opt = torch.optim.Adam(model.parameters())
    for epoch in range(2):
        model.train()
        for i, rows in enumerate(torch.randperm(len(x)).split(4)):
            opt.zero_grad()
            out = model(x[rows])
            loss = F.cross_entropy(out, y[rows])
            loss.backward()
            opt.step()
            last = loss.item()
        model.eval()
        with torch.no_grad():
            right = (model(held.float()).argmax(1) == y[:16]).float().mean().item()
"""
MAKE = "opt = torch.optim.Adam(model.parameters())"
ZERO, FORWARD = "opt.zero_grad()", "out = model(x[rows])"
LOSS, BACKWARD, STEP = "loss = F.cross_entropy(out, y[rows])", "loss.backward()", "opt.step()"
EVALUATE = "right = (model(held.float()).argmax(1) == y[:16]).float().mean().item()"
RETURN, HEAD_LAYER = "return self.head(h.mean(1))", "self.head = nn.Linear(4, 2)"
EACH = "for p in model.parameters():"
BY_HAND = f"{EACH}\n    p.data -= 0.1 * p.grad"
GUARDED = f"{EACH}\n    if p.grad is not None:\n        p.data.sub_(0.1 * p.grad)"
NO_OPTIMISER = {MAKE: "pass", ZERO: "model.zero_grad()"}
OWN = "opt = Momentum(model.parameters())"
GAN = {
    MAKE: f"{MAKE}\nmaker = nn.Sequential(nn.Conv1d(4, 4, 1), nn.BatchNorm1d(4))\n"
    "other = torch.optim.Adam(maker.parameters())",
    FORWARD: "fake = maker(torch.randn(4, 4, 4))\n"
    f"F.cross_entropy(model(fake.detach()), y[:4] * 0).backward()\n{FORWARD}",
    STEP: f"{STEP}\nother.zero_grad()\n"
    "F.cross_entropy(model(fake), y[:4] * 0 + 1).backward()\nother.step()",
}


def program(edits, model="cnn"):
    lines = []
    for line in PROGRAM.format(*BODIES[model]).split("\n"):
        indent = line[: len(line) - len(line.lstrip())]
        lines += [indent + new for new in edits.get(line.strip(), line.strip()).split("\n")]
    return HEAD + "\n".join(lines)


def at(line, replacing, **more):
    return {replacing: line, **more}, line


WRONG = {
    "missing-zero-grad": ({ZERO: "pass"}, BACKWARD),
    "gradients-cleared-before-step": ({ZERO: "pass", STEP: f"{ZERO}\n{STEP}"}, ZERO),
    "step-before-backward": ({BACKWARD: STEP, STEP: BACKWARD}, STEP),
    "never-stepped": ({STEP: "opt.step"}, BACKWARD),
    "optimiser-recreated": ({MAKE: "pass", ZERO: f"{MAKE}\n{ZERO}"}, MAKE),
    "parameters-not-optimised": at("opt = torch.optim.Adam(Net().parameters())", MAKE),
    "detached-graph": at("return self.head(h.detach().mean(1))", RETURN),
    "wrong-mode": ({"model.train()": "pass"}, FORWARD),
    "sigmoid-before-logits-loss": (
        {
            FORWARD: "out = model(x[rows]).sigmoid()",
            LOSS: "loss = nn.BCEWithLogitsLoss()(out[:, 0], y[rows].float())",
        },
        "out = model(x[rows]).sigmoid()",
    ),
    "softmax-before-cross-entropy": at("return F.softmax(self.head(h.mean(1)), 1)", RETURN),
    "label-broadcast": at("loss = nn.MSELoss()(out[:, :1], y[rows].float())", LOSS),
    "trained-on-held-out": (
        {MAKE: f"{MAKE}\nx, y = torch.cat([x, held.float()]), y.repeat(2)"},
        FORWARD,
    ),
}
VARIANTS = {
    "missing-zero-grad.once-an-epoch": (
        {ZERO: "pass", "model.train()": f"model.train()\n{ZERO}"},
        BACKWARD,
    ),
    "missing-zero-grad.by-hand": ({MAKE: "pass", ZERO: "pass", STEP: BY_HAND}, BACKWARD),
    "missing-zero-grad.own-class": ({MAKE: OWN, ZERO: "pass"}, BACKWARD),
    "missing-zero-grad.gan": (
        GAN | {STEP: GAN[STEP].replace("other.zero_grad()", "pass")},
        "F.cross_entropy(model(fake), y[:4] * 0 + 1).backward()",
    ),
    "gradients-cleared-before-step.by-hand": (
        {MAKE: "pass", ZERO: "pass", STEP: f"model.zero_grad()\n{BY_HAND}"},
        "model.zero_grad()",
    ),
    "gradients-cleared-before-step.own-class": (
        {MAKE: OWN, ZERO: "pass", STEP: f"{ZERO}\n{STEP}"},
        ZERO,
    ),
    "gradients-cleared-before-step.accumulating": ({STEP: f"if i % 2: {STEP}"}, ZERO),
    "step-before-backward.raises": (
        {ZERO: "pass", BACKWARD: f"{STEP}\n{ZERO}", STEP: BACKWARD},
        STEP,
    ),
    "step-before-backward.no-backward": ({BACKWARD: "pass"}, STEP),
    "step-before-backward.by-hand": (
        NO_OPTIMISER | {BACKWARD: BY_HAND, STEP: BACKWARD},
        "p.data -= 0.1 * p.grad",
    ),
    "step-before-backward.guarded": (
        NO_OPTIMISER | {BACKWARD: GUARDED, STEP: BACKWARD},
        "if p.grad is not None:",
    ),
    "step-before-backward.own-class": ({MAKE: OWN, BACKWARD: STEP, STEP: BACKWARD}, STEP),
    "never-stepped.and-never-cleared": ({STEP: "pass", ZERO: "pass"}, BACKWARD),
    "never-stepped.rebound": (NO_OPTIMISER | {STEP: f"{EACH} p = p - 0.1 * p.grad"}, BACKWARD),
    "optimiser-recreated.each-epoch": (
        {MAKE: "pass", "model.train()": f"model.train()\n{MAKE}"},
        MAKE,
    ),
    "optimiser-recreated.own-class": ({MAKE: "pass", ZERO: f"{OWN}\n{ZERO}"}, OWN),
    "parameters-not-optimised.part": at("opt = torch.optim.Adam(model.head.parameters())", MAKE),
    "parameters-not-optimised.replaced": ({MAKE: f"{MAKE}\nmodel.head = nn.Linear(4, 2)"}, MAKE),
    "parameters-not-optimised.none": at("opt = torch.optim.Adam([])", MAKE),
    "parameters-not-optimised.plain-list": (
        {HEAD_LAYER: "self.heads = [nn.Linear(4, 2)]", RETURN: "return self.heads[0](h.mean(1))"},
        "self.heads = [nn.Linear(4, 2)]",
    ),
    "detached-graph.raises": at("out = model(x[rows]).data", FORWARD),
    "detached-graph.rewrapped": (
        {BACKWARD: f"loss = torch.tensor(loss.item(), requires_grad=True)\n{BACKWARD}"},
        "loss = torch.tensor(loss.item(), requires_grad=True)",
    ),
    "detached-graph.numpy": (
        {RETURN: "h = h.detach().numpy()\nreturn self.head(torch.from_numpy(h.mean(1)))"},
        "h = h.detach().numpy()",
    ),
    "detached-graph.no-grad": (
        {FORWARD: f"with torch.set_grad_enabled(False):\n    {FORWARD}"},
        "with torch.set_grad_enabled(False):",
    ),
    "wrong-mode.evaluation": ({"model.eval()": "pass"}, EVALUATE),
    "wrong-mode.functional": at("return self.head(F.dropout(h.mean(1), 0.1))", RETURN),
    "softmax-before-cross-entropy.layer": (
        {HEAD_LAYER: "self.head = nn.Sequential(\nnn.Linear(4, 2),\nnn.Softmax(1),\n)"},
        "nn.Softmax(1),",
    ),
    "label-broadcast.by-hand": at("loss = ((out[:, :1] - y[rows]) ** 2).mean()", LOSS),
    "label-broadcast.raises": at(
        "loss = F.binary_cross_entropy_with_logits(out[:, :1], y[rows].float())", LOSS
    ),
    "label-broadcast.accuracy": at(
        "right = (model(x).argmax(1, keepdim=True) == y).float().mean()", EVALUATE
    ),
    "trained-on-held-out.after-many-steps": (
        {
            "for epoch in range(2):": "for epoch in range(20):",
            "model.train()": "model.train()\nx = held.float() if epoch == 19 else x",
        },
        FORWARD,
    ),
    "trained-on-held-out.bfloat16": ({MAKE: f"{MAKE}\nx = held.bfloat16().float()"}, FORWARD),
}
RIGHT = {
    "plain": {},
    "accumulation": {ZERO: "pass", STEP: f"if i % 2:\n    {STEP}\n    {ZERO}"},
    "probing-another-model": {MAKE: f"{MAKE}\nNet()(x).sum().backward()"},
    "frozen": {MAKE: f"model.body.requires_grad_(False)\n{MAKE}"},
    "frozen-statistics": {"model.train()": "model.train()\nmodel.body.eval()"},
    "clipping": {STEP: f"nn.utils.clip_grad_norm_(model.parameters(), 0.1)\n{STEP}"},
    "warm-up": {
        MAKE: f"{MAKE}\nrate = torch.optim.lr_scheduler.LambdaLR(opt, lambda n: float(n > 20))\n"
        f"{ZERO}\n{STEP}",
        STEP: f"{STEP}\nrate.step()",
    },
    "gan": GAN,
    "closure": {
        MAKE: "opt = torch.optim.LBFGS(model.parameters(), max_iter=3)",
        ZERO: f"def closure():\n    {ZERO}",
        FORWARD: f"    {FORWARD}",
        LOSS: f"    {LOSS}",
        BACKWARD: f"    {BACKWARD}\n    return loss",
        STEP: "loss = opt.step(closure)",
    },
    "zero-after-step": {ZERO: "pass", STEP: f"{STEP}\n{ZERO}"},
    "zero-before-backward": {ZERO: "pass", BACKWARD: f"model.zero_grad(False)\n{BACKWARD}"},
    "by-hand": {MAKE: "pass", ZERO: "pass", STEP: f"{BY_HAND}\n    p.grad.zero_()"},
    "set-to-none": {ZERO: f"{EACH} p.grad = None"},
    "guarded-zeroing": {ZERO: f"{EACH}\n    if p.grad is not None: p.grad.data.zero_()"},
    "copied-then-cleared": {
        MAKE: "pass",
        ZERO: "pass",
        STEP: f"{EACH}\n    g = p.grad.clone()\n    p.grad.zero_()\n    p.data = p.data - 0.1 * g",
    },
    "own-class": {MAKE: OWN},
    "new-plain-sgd": {ZERO: f"opt = torch.optim.SGD(model.parameters(), 0.1)\n{ZERO}"},
    "several-runs": {"model.train()": f"model = Net()\n{MAKE}"},
    "several-runs-reset": {
        MAKE: "start = copy.deepcopy(model.state_dict())",
        "model.train()": f"model.train().load_state_dict(start)\n{MAKE}",
    },
    "stages": {
        "model.train()": "model.train()\nopt = torch.optim.Adam(model.parameters(), 0.1**epoch)"
    },
    "ema": {
        MAKE: f"{MAKE}\nema = copy.deepcopy(model)",
        LOSS: f"with torch.no_grad(): target = ema(x[rows])\n{LOSS} + F.mse_loss(out, target)",
        STEP: f"{STEP}\nfor e, p in zip(ema.parameters(), model.parameters()):\n"
        "    e.data.lerp_(p.data, 0.1)",
    },
    "validation-with-graph": {"with torch.no_grad():": "if True:"},
    "saliency-of-held-out": {
        "model.eval()": "model.eval()\nmodel(held.float()).sum().backward()",
    },
    "probabilities-for-logging": {LOSS: f"{LOSS}\nsure = out.softmax(1).max().item()"},
    "log-softmax": {LOSS: "loss = F.cross_entropy(out.log_softmax(1), y[rows])"},
    "unused-layer": {HEAD_LAYER: f"{HEAD_LAYER}\nself.spare = nn.Linear(2, 2)"},
    "shape-probe": {HEAD_LAYER: f"{HEAD_LAYER}\nself.body(torch.rand(2, 4, 4))"},
    "checkpointing": {
        FORWARD: "from torch.utils.checkpoint import checkpoint\n"
        "out = checkpoint(model, x[rows].requires_grad_(), use_reentrant=True)"
    },
    "raises-before-step": {STEP: "opt.stepp()"},
}


@pytest.fixture(scope="module")
def grader(toy):
    return toy({"fit": CHECKS}, {"fit": program({})})


@pytest.mark.parametrize("model", BODIES)
@pytest.mark.parametrize("mistake", WRONG)
def test_each_mistake_is_named_alone_with_its_line(grader, mistake, model):
    edits, line = WRONG[mistake]
    assert grader.named("fit", program(edits, model)) == {mistake: line}


@pytest.mark.parametrize("variant", VARIANTS)
def test_other_ways_to_make_them(grader, variant):
    edits, line = VARIANTS[variant]
    assert grader.named("fit", program(edits)) == {variant.partition(".")[0]: line}


def test_a_step_outside_its_loop_is_told_to_move(grader):
    code = program({STEP: "pass"}) + " " * 8 + STEP
    findings = grader.result("fit", code).items[0].checks[0].feedback.findings
    assert any("move the step into" in each.message.render("en") for each in findings)


@pytest.mark.parametrize("style", RIGHT)
def test_a_right_loop_is_accused_of_nothing(grader, style):
    result = grader.result("fit", program(RIGHT[style]))
    assert not result.mistakes
    assert style == "raises-before-step" or result.items[0].message.render("en") == "Unrelated."
