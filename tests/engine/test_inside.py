"""`@inside`: what crosses the boundary, what is refused, and what held-out inputs leave behind."""

import pytest

from grader.disclosure import Audience, disclose
from grader.errors import CourseError
from grader.grading import Grader
from grader.intake import submission_from_files


def by_name(result):
    return {c.name.partition(".")[2]: c for item in result.items for c in item.checks}


def require_passed(result):
    for check in by_name(result).values():
        assert check.status == "passed", (check.name, check.feedback, check.staff_feedback)


def test_a_body_is_ordinary_python_and_arrays_keep_their_dtype(run_checks):
    checks = '''
        import math
        import sys
        from typing import TYPE_CHECKING
        import numpy as np

        if TYPE_CHECKING:
            import torch

        @inside
        def echo(value: Array):
            """Says what arrived."""
            return kind_of(value), value

        @inside
        def kind_of(value):
            return type(value).__name__, value.dtype

        @check("first")
        @pytest.mark.parametrize("dtype", ["bool", "uint8", "int32", "float16", "complex64"])
        def test_dtype(dtype):
            """Both ways."""
            array = np.arange(6).reshape(2, 3).astype(dtype).T
            for sent, name in ((array, "ndarray"), (tensor(array, dtype), "Tensor")):
                kind, back = echo(sent)
                assert kind == (name, dtype) and back.dtype == dtype
                expect(back, array)

        @check("first")
        def test_bfloat16():
            """NumPy has none."""
            kind, back = echo(tensor([1.5, 2.0], "bfloat16"))
            assert kind == echo(back)[0] == ("Tensor", "bfloat16")
            expect([1.51, 2.0], back)

        @check("first")
        def test_a_test_set():
            """10,000 images."""
            images = np.arange(10_000 * 784, dtype="float32").reshape(-1, 28, 28)
            assert (echo(images)[1] == images).all()

        @inside
        def use(numbers):
            import solution
            x = torch.tensor(2.0, requires_grad=True)
            solution.apply(lambda v: v**3, x).backward()
            solution.double(numbers)
            return x.grad, numbers, next(solution.count(n for n in [math.pi]))

        @check("first")
        def test_python():
            """Autograd, callbacks, mutation and generators."""
            expect(use(np.ones(2)), (12.0, [2, 2], math.pi))

        @inside
        def some(draw):
            return draw.random()

        @check("second")
        def test_draws(draw):
            """Each call has a draw of its own."""
            assert len({some(draw), some(draw), draw.random()}) == 3

        @check("second")
        def test_models(student):
            """A wide layer, token ids, and the lists that a plain call gets."""
            expect(as_model(student.wide()).parameters()[0].value.shape, Shape([1024, 784]))
            expect(as_model(student.table()).outputs([[1, 2]]).shape, Shape([1, 2, 4]))
            expect(student.kind(np.ones(2)), "list")
    '''
    code = """
        import torch
        def apply(f, x): return f(x)
        def double(a): a *= 2
        def count(source): yield from source
        def wide(): return torch.nn.Linear(784, 1024).double()
        def table(): return torch.nn.Embedding(3, 4)
        def kind(x): return type(x).__name__
    """
    require_passed(run_checks(checks, code))


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("return LABELS", "`LABELS` stays in the check process"),
        ("return [helper(n) for n in (1, 2)]", "mark it `@inside`"),
        ("return expect(1, 1)", "`expect` stays in the check process"),
        ("return answer()", "`shared.secret` stays in the check process"),
        ("from shared import secret", "`shared` stays in the check process"),
        ("assert 1", "could skip this `assert`"),
    ],
)
def test_a_body_that_needs_more_than_it_may_have_is_refused(tiny_course, body, advice):
    checks = (
        "from shared.secret import answer\nLABELS = [1]\ndef helper(n): ...\n"
        f"@inside\ndef body():\n    {body}\n"
    )
    course = tiny_course(checks, files={"assignments/shared/secret.py": "def answer(): ..."})
    with Grader(course) as grader, pytest.raises(CourseError) as refusal:
        grader.suite("hw")
    assert advice in str(refusal.value)
    assert refusal.value.where.line == 9


def test_a_body_cannot_be_a_check_by_itself(run_checks):
    with pytest.raises(CourseError, match="is no check"):
        run_checks('@check("first")\n@inside\ndef test_it():\n    """Goal."""\n')


OUT_OF_REACH = [
    "student.same(lambda x: x)",
    "student.same(n for n in [1])",
    "student.same(np.zeros((10_000, 784)))",
    "student.thing.size = 3",
    "student.thing['size'] = 3",
    "student.thing.size",
    "student.SIZE = 3",
    "list(student.thing)",
    "student.thing + 1",
    "student.same(tensor([1.0, 2.0])).backward()",
    "student.same(tensor(1.0)).backward()",
]


def test_what_cannot_work_across_the_boundary_is_the_courses_fault(run_checks):
    checks = "import numpy as np\n" + "".join(
        f'@check("first")\ndef test_{number}(student):\n    """Goal."""\n    {line}\n'
        for number, line in enumerate(OUT_OF_REACH)
    )
    found = by_name(run_checks(checks, "def same(x): return x\nclass T: ...\nthing = T()"))
    for number, line in enumerate(OUT_OF_REACH):
        assert found[f"test_{number}"].status == "error", line
        assert "`@inside`" in found[f"test_{number}"].staff_feedback.traceback, line


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("return solution.absent()", "fails on the reference"),
        ("import absent_package", "neither installed nor"),
        ("return solution.f() == 1", "not a verdict"),
        ("return {'weight.grad': None, 'bias.grad': None}", "`backward()`"),
        ("return solution.f", "cannot be compared"),
        ("return float('nan')", "NaN on the reference"),
    ],
)
def test_a_body_that_fails_on_the_reference_is_the_courses_fault(tiny_course, body, reason):
    checks = (
        f'@like_reference("first")\ndef test_it():\n    "Goal."\n    import solution\n    {body}\n'
    )
    code = "def f(): return 1"
    with Grader(tiny_course(checks, files={"reference/hw/solution.py": code})) as grader:
        result = grader.grade("hw", submission_from_files({"solution.py": code.encode()}))
    check = by_name(result)["test_it"]
    assert check.status == "error"
    assert reason in check.staff_feedback.traceback
    assert "Traceback" not in check.staff_feedback.traceback


HELD_OUT = '''
    import numpy as np

    IMAGES, LABELS = np.full((4, 2), 731731), np.full(4, 842842)

    @inside
    def predict(images):
        import solution
        return solution.predict(images)

    @pytest.fixture(scope="session")
    def predictions():
        return predict(IMAGES)

    @check("first")
    def test_direct(report):
        """Right on held-out images."""
        found = predict(IMAGES)
        report.figure(Flow(str(found), []))
        expect(found, LABELS)

    @check("first")
    def test_makes_fixture(predictions):
        """Something is predicted."""

    @check("first")
    def test_shares_fixture(predictions):
        """Right on held-out images."""
        expect(predictions, LABELS)

    @check("first")
    def test_keyed(draw):
        """Right on some held-out images."""
        expect(predict(IMAGES[draw.sample(range(4), 4)]), LABELS)

    @pytest.fixture(scope="session")
    def function(student):
        return student.predict

    @check("first")
    @pytest.mark.parametrize("turn", [1, 2])
    def test_plain_call(function, turn):
        """A large array is held out too, and a shared handle outlives its process."""
        expect(function(tensor(np.full((11_000, 2), 731731), "int64")), LABELS)

    @check("second")
    def test_later(student):
        """It has nothing to tell."""
        expect(student.recall(), "nothing")
'''


@pytest.mark.parametrize(
    "leak",
    [
        "print(x); return x[:, 0]",
        "raise ValueError(x)",
        "raise type(f'E{x[0, 0]}', (KeyError,), {})",
        "__import__(f'm{x[0, 0]}')",
        "return np.zeros(x[0, 0])",
        "return type(f'T{x[0, 0]}', (), {})()",
        "return {str(x): x}",
        "raise type('ForbiddenCall', (Exception,), {})(str(x))",
    ],
)
def test_held_out_inputs_and_labels_never_appear_in_a_report(run_checks, leak):
    code = f"""
        import numpy as np
        seen = "nothing"
        def predict(x):
            global seen
            seen = str(x)
            {leak}
        def recall():
            print("recalled", seen)
            return seen
    """
    result = run_checks(HELD_OUT, code, b"secret")
    report = str(disclose(result, Audience.STUDENT).dump())
    assert "731731" not in report
    assert "842842" not in report
    assert "restart" not in report
    assert not any(check.status == "error" for check in by_name(result).values())
    checks = by_name(result)
    assert [checks[f"test_{name}"].status for name in ("direct", "later")] == ["failed", "passed"]
    assert checks["test_direct"].feedback.findings[0].where.file == "solution.py"
    assert "recalled nothing" in result.output


def test_inputs_that_are_not_held_out_get_full_feedback(run_checks):
    checks = '''
        @inside
        def run(draw, size, kind):
            import solution
            return solution.make(draw.normal(size), kind)

        @check("first")
        @pytest.mark.parametrize("kind", ["sum"])
        def test_it(draw, kind):
            """Goal."""
            run(draw, size=3, kind=kind)
    '''
    result = run_checks(checks, "def make(x, kind): raise ValueError('no ' + kind)", b"secret")
    assert "ValueError: no sum" in str(result.items[0].message)
