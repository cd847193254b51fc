final_loss:
  active: 0.65
  dead: 1.132

dead_floor: 0.3125
dead_hidden_gradient: 0

cause: optimisation
