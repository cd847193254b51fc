"""Asks the student's `causes` about one record."""

from common.words import SYNONYMS
from grader.checks import Example, Student, _, as_list, fail, show
from grader.intake.values import word

CAUSES = ("capacity", "optimisation", "implementation")
Record = dict[str, object]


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
        fail(message, at=student.causes, mistake="failure-taken-as-proof", example=example)
    message = _("`causes` leaves out `{cause}`, which this record establishes.", cause=cause)
    fail(message, at=student.causes, example=example)
