# Replace every TODO. Fill in all but the last entry before you train anything.

# Lists of widths that start with 2 and end with 1.
wide: TODO
deep: TODO

# A list of three to five different whole numbers.
seeds: TODO

# From 50 to 500, for both networks.
steps: TODO

budget:
  wide:
    parameters: TODO
    macs: TODO
  deep:
    parameters: TODO
    macs: TODO

# mean, median or best.
select_by: TODO

# wide or deep: what that rule picks from runs.csv.
selected: TODO
