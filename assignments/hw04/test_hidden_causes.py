"""`causes`, on every kind of record that there is."""

from itertools import product

from grader.checks import Part, Student, check
from hw04.records import CAUSES, Record, claimed_causes, expect_verdict, record

RECORDS = [
    record(reference_check, proof, witness, failed_runs)
    for failed_runs, reference_check, proof, witness in product(
        (1, 10**6, 7), (None, "pass", "fail"), (False, True), (False, True)
    )
    if not (proof and witness)
]


@check("causes")
def test_every_record(student: Student, part: Part) -> None:
    """Whether `causes` names each cause exactly when the record establishes it."""
    claims = [(evidence, claimed_causes(student, evidence)) for evidence in RECORDS]
    for cause in CAUSES:
        with part():
            # A claim without evidence comes first: it is the mistake that this task is about.
            for evidence, claimed in sorted(claims, key=lambda claim: cause not in claim[1]):
                expect_verdict(student, evidence, cause, claimed, established_by(evidence))


def established_by(evidence: Record) -> set[str]:
    holds = {
        "capacity": evidence["impossibility_proof"],
        "optimisation": evidence["reference_check"] == "pass" and evidence["witness_fits"],
        "implementation": evidence["reference_check"] == "fail",
    }
    return {cause for cause in CAUSES if holds[cause]}
