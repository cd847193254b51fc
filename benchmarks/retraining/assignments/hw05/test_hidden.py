from grader.checks import Files, Student, as_list, check, expect


@check("run-table")
def test_runs(student: Student, files: Files) -> None:
    """Every row's final loss reproduces."""
    for row in files.table("runs.csv", ["hidden", "seed", "final_loss"]):
        model = student.build_model(row["hidden"].integer(), row["seed"].integer())
        losses = as_list(student.train(model, 600), length=600)
        expect(losses[-1], row["final_loss"].real(), rtol=0.05, atol=1e-4)
