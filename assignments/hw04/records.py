"""Asks the student's `causes` about one record."""

from common.words import SYNONYMS
from grader.checks import Example, Student, _, as_list, fail, show
from grader.intake.values import word

CAUSES = ("capacity", "optimisation", "implementation")
Record = dict[str, object]

STILL_OPEN = {
    "capacity": _("What in this record shows that no parameters at all could fit?"),
    "optimisation": _("What in this record shows that the model can fit?"),
    "implementation": _("What in this record shows that the code computes the wrong thing?"),
}
BUG_POSSIBLE = _("A reference check that failed, or was not run, leaves a bug possible.")
TRACE = _("Find the entries that establish it, and follow this record through your code.")
BOTH = _("You name the other cause rightly. One record can establish two of them.")


def record(reference_check: str | None, proof: bool, witness: bool, failed_runs: int) -> Record:
    return {
        "reference_check": reference_check,
        "impossibility_proof": proof,
        "witness_fits": witness,
        "failed_runs": failed_runs,
    }


def claimed_causes(student: Student, evidence: Record) -> set[str]:
    found = student.causes(evidence)
    named = [word(str(entry), CAUSES, SYNONYMS) for entry in as_list(found)[:100]]
    if None in named:
        message = _("`causes` may only name `capacity`, `optimisation` and `implementation`.")
        fail(message, at=student.causes, example=Example(f"causes({evidence})", show(found)))
    return set(filter(None, named))


def expect_verdict(
    student: Student, evidence: Record, cause: str, claimed: set[str], established: set[str]
) -> None:
    """Fail if `cause` is claimed and not established, or the other way round."""
    if (cause in claimed) == (cause in established):
        return
    example = Example(f"causes({evidence})", show(sorted(claimed)), show(sorted(established)))
    if cause in claimed:
        message = _("`causes` names `{cause}`, which this record does not establish.", cause=cause)
        has_witness = cause == "optimisation" and evidence["witness_fits"]
        hint, mistake = BUG_POSSIBLE if has_witness else STILL_OPEN[cause], "failure-taken-as-proof"
        fail(message, at=student.causes, hint=hint, mistake=mistake, example=example)
    message = _("`causes` leaves out `{cause}`, which this record establishes.", cause=cause)
    fail(message, at=student.causes, hint=BOTH if claimed & established else TRACE, example=example)
