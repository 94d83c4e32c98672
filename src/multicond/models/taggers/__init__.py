"""Max-margin Markov networks (M3N) and their Bayesian relatives.

Those are maximum entropy discrimination (MED), maximum entropy discrimination Markov networks
(MaxEnDNet), and partially observed MaxEnDNet (PoMEN).
"""
