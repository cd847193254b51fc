final_loss:
  active: 0.1091
  dead: 0.4626

dead_floor: 0.3125
dead_hidden_gradient: 0

cause: optimisation
