final_loss:
  active: 3.546e-06
  dead: 0.5326

dead_floor: 0.5326
dead_hidden_gradient: 0

cause: optimisation
