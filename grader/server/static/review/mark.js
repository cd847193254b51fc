// A mark as a value: `{ scores, deductions, comment }`. `scores` are before deductions, which are ids.
// Each function here takes the question's `criteria`, or the deductions `known` by id, as it needs.

export const contentOf = ({ scores, deductions, comment }) => ({ scores, deductions, comment });

export const isComplete = (mark, criteria) =>
  criteria.every(({ id }) => Object.hasOwn(mark.scores, id));

const rounded = (points) => Number(points.toFixed(2));
const everyCriterion = (criteria, score) =>
  Object.fromEntries(criteria.map((criterion) => [criterion.id, score(criterion)]));

export function takenOff(mark, criterion, known) {
  const applied = mark.deductions.map((id) => known.get(id));
  return applied.reduce((sum, each) => sum + (each?.criterion === criterion.id ? each.points : 0), 0);
}

/** Null while the criterion has no points. */
export function earned(mark, criterion, known) {
  if (!Object.hasOwn(mark.scores, criterion.id)) return null;
  return rounded(Math.max(0, mark.scores[criterion.id] - takenOff(mark, criterion, known)));
}

export function total(mark, criteria, known) {
  if (!isComplete(mark, criteria)) return null;
  return rounded(criteria.reduce((sum, criterion) => sum + earned(mark, criterion, known), 0));
}

/** Comments that cost nothing stay. */
export const withFullMarks = (mark, criteria, known) => ({
  scores: everyCriterion(criteria, ({ points }) => points),
  deductions: mark.deductions.filter((id) => !known.get(id)?.points),
});

export const withZeroForTheRest = (mark, criteria) => ({
  scores: { ...everyCriterion(criteria, () => 0), ...mark.scores },
});

/** Where there are no points to give, a comment is the whole mark. */
const startedByComment = (criteria) =>
  criteria.some(({ points }) => points) ? {} : everyCriterion(criteria, () => 0);

export const withComment = (mark, comment, criteria) => ({
  scores: { ...startedByComment(criteria), ...mark.scores },
  comment,
});

/** Full, half, none, and full again. */
export function withNextStep(mark, { id, points }) {
  const now = mark.scores[id];
  const next = now === points ? points / 2 : now === points / 2 ? 0 : points;
  return { scores: { ...mark.scores, [id]: next } };
}

/** `typed` is what the criterion is to earn with its deductions, or null for no points yet. */
export function withTypedScore(mark, criterion, typed, known) {
  const scores = { ...mark.scores };
  if (typed === null) delete scores[criterion.id];
  else scores[criterion.id] = Math.min(criterion.points, typed + takenOff(mark, criterion, known));
  return { scores };
}

/** Points come off full marks, so one deduction marks a whole write-up. */
export function withDeductionToggled(mark, deduction, criteria) {
  if (mark.deductions.includes(deduction.id)) {
    return { deductions: mark.deductions.filter((id) => id !== deduction.id) };
  }
  const start = deduction.points
    ? everyCriterion(criteria, ({ points }) => points)
    : startedByComment(criteria);
  return { scores: { ...start, ...mark.scores }, deductions: [...mark.deductions, deduction.id] };
}
