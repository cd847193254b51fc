wide: [2, 54, 1]
deep: [2, 6, 6, 6, 6, 6, 6, 1]
seeds: [1, 2, 3, 4, 5]
steps: 50
budget:
  wide: {parameters: 217, macs: 162}
  deep: {parameters: 235, macs: 198}
selected: deep
