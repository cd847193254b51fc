wide: (2, 50, 1)
deep: (2, 8, 8, 8, 4, 1)
seeds: 11, 22, 33, 44
steps: 60
budget: {wide: {parameters: 201, macs: 150}, deep: {parameters: 209, macs: 180}}
select_by: Median
selected: wide
