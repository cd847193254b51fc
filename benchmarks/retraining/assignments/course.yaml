title: hw05 checked by retraining, to show what replay saves
