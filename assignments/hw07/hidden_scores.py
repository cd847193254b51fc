"""What `evaluate` should return, and what it returns with each known mistake."""

from collections.abc import Callable, Sequence

from grader.checks import Text, _

Scores = dict[str, dict[str, float]]


def scores(
    logits: Sequence[float],
    labels: Sequence[int],
    splits: Sequence[str],
    predicts_one: Callable[[float], bool] = lambda logit: logit >= 0,
) -> Scores:
    hits: dict[str, list[bool]] = {}
    for logit, label, split in zip(logits, labels, splits, strict=True):
        hits.setdefault(split, []).append(predicts_one(logit) == label)
    return {split: {"count": len(h), "accuracy": sum(h) / len(h)} for split, h in hits.items()}


def wrong_scores(
    logits: Sequence[float], labels: Sequence[int], splits: Sequence[str]
) -> list[tuple[str, object]]:
    """Each mistake, with the part of a result that gives it away. One may have several forms."""
    overall = scores(logits, labels, ["all"] * len(splits))["all"]
    held_out = ["train" if split == "train" else "held out" for split in splits]
    merged = scores(logits, labels, held_out)
    pooled = [
        {split: {"accuracy": overall["accuracy"]} for split in splits},
        {a: {"accuracy": merged[b]["accuracy"]} for a, b in zip(splits, held_out, strict=True)},
        overall,
        *({name: overall} for name in ("all", "overall", "total")),
    ]
    cuts = (lambda logit: logit > 0, lambda logit: logit >= 0.5)
    return [
        *(("logit-threshold", scores(logits, labels, splits, cut)) for cut in cuts),
        *(("splits-pooled", form) for form in pooled if len(set(splits)) > 1),
    ]


def dropped_split(found: object, right: Scores) -> Text | None:
    """Advice for a result that lists only the splits with a right prediction."""
    with_hits = {split for split, score in right.items() if score["accuracy"]}
    if isinstance(found, dict) and set(found) == with_hits != set(right):
        return _("A split with no right prediction is still present. Its accuracy is 0.")
    return None
