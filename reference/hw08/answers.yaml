final_loss:
  active: 4.868e-07
  dead: 0.3125

dead_floor: 0.3125  # vary: floor(samples, point)
dead_hidden_gradient: 0

cause: optimisation
