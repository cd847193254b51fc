final_loss:
  active: 6.842e-07
  dead: 0.3125

dead_floor: 0.3125
dead_hidden_gradient: 0

cause: optimisation
