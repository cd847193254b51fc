"""Adds a variant's points to a sample's table, and measures the sample's own model on it."""

import csv
import re

import torch


def derive(files, variant):
    torch.set_num_threads(1)  # as in the sandbox
    code = {"__name__": "solution"}
    exec(files["solution.py"], code)
    table = files["samples.csv"].decode()
    for x1, x2 in variant["points"] or []:
        split = "interpolation" if 0 <= x1 <= 1 else "extrapolation"
        table += f"{x1},{x2},{code['target'](x1, x2)},{split}\n"

    *coordinates, labels, splits = zip(*csv.reader(table.splitlines()[1:]))
    points = torch.tensor([list(map(float, column)) for column in coordinates]).T
    logits = code["fit"]()(points).flatten().tolist()
    answers = files["answers.yaml"].decode()
    for split, score in code["evaluate"](logits, list(map(int, labels)), splits).items():
        answers = re.sub(f"  {split}: .*", f"  {split}: {score['accuracy']:.4g}", answers)
    return {"samples.csv": table, "answers.yaml": answers}
