wide: [2, 27, 1]
deep: [2, 6, 6, 6, 1]
seeds: [0, 1, 2]
steps: 100
budget:
  wide:
    parameters: 109
    macs: 81
  deep:
    parameters: 109
    macs: 90
select_by: mean
selected: wide
