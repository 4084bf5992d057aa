"""One declaration per learner."""
