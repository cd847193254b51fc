title: XOR, retrained
points: 100
imports: [torch]
items:
  - {id: run-table, title: All ten runs, points: 100}
