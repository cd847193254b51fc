wide: [2, 27, 1]
deep: [2, 6, 6, 6, 1]
seeds: [0, 1, 2]
steps: 100
budget:
  wide:
    parameters: 81
    macs: 81
  deep:
    parameters: 90
    macs: 90
select_by: mean
selected: wide
