"""Max-margin Markov networks and their Bayesian relatives: MED, M3N, MaxEnDNet and PoMEN."""
