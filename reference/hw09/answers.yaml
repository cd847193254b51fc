wide: [2, 27, 1]  # vary: widths(wide)
deep: [2, 6, 6, 6, 1]  # vary: matched(wide)
seeds: [0, 1, 2]  # vary: seeds or [0, 1, 2]
steps: 200  # vary: steps or 200
budget:
  wide:
    parameters: 109  # vary: parameters(widths(wide))
    macs: 81  # vary: macs(widths(wide))
  deep:
    parameters: 109  # vary: parameters(matched(wide))
    macs: 90  # vary: macs(matched(wide))
select_by: mean
selected: wide
