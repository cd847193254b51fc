final_loss:
  active: 0.005108
  dead: 0.0975

dead_floor: 0.0975
dead_hidden_gradient: 0

cause: Optimization
