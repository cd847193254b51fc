# Replace every TODO.

# vary: steps
# The last loss that train(build_model(state), 500) records.
final_loss:
  active: TODO
  dead: TODO

dead_floor: TODO
dead_hidden_gradient: TODO

# Write capacity, optimisation or implementation.
cause: TODO
