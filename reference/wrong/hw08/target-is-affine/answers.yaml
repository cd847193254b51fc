final_loss:
  active: 0.003126
  dead: 1.312

dead_floor: 1.312
dead_hidden_gradient: 0

cause: optimisation
