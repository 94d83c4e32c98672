"""A Bayesian regression of each column on the others, fitted by chained equations.

The regressions complete the training table, draw multiple imputations, and help the mixtures to
fill gaps and to find wrong cells. A label is one more column, the last.

features
    The functions of a column that the other columns are regressed on.
design
    The features of all columns. It has a row for each feature and a column for each row of the
    table, so that a regression's features are gathered quickly.
line
    A feature that is hardly shrunk, because shrinking would bias the slopes that users estimate.
    The others, such as splines, are shrunk by as much as the data suggest.
atom
    A value that has a probability of its own: a category, or a spike such as zero.
"""
