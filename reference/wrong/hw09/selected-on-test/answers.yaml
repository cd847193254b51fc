wide: [2, 27, 1]
deep: [2, 6, 6, 6, 1]
seeds: [9, 10, 11]
steps: 250
budget:
  wide:
    parameters: 109
    macs: 81
  deep:
    parameters: 109
    macs: 90
select_by: mean
selected: deep
