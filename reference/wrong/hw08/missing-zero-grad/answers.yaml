final_loss:
  active: 0.32
  dead: 0.3134

dead_floor: 0.3125
dead_hidden_gradient: 0

cause: optimisation
