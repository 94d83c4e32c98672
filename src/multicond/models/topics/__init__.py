"""Latent Dirichlet allocation (LDA), and maximum entropy discrimination LDA (MedLDA).

In the kernels, a *tally* is a document's expected count of each topic, a *field* is a vector of
log-odds over the topics, and a *tilt* is what the supervision adds to a field. ELBO is the evidence
lower bound.
"""
