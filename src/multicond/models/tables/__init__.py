"""Models of whole tables with mixed column types, trained on randomly chosen conditionals.

These terms are used throughout the package:

gap
    A missing cell.
level
    One category of a categorical column, or one bin of a numeric column.
warped value
    A number after a monotonic transformation that brings its column closer to a standard normal.
member
    One mixture model in the ensemble. There is one for each fold and each kind.
kind
    A design of member, which a ``Recipe`` specifies.
blend
    The weights with which the kinds are averaged.
start
    A member's initial parameters, which are estimated by counting within a partition of the rows.
rule
    A relation that nearly all the training rows keep, such as a total that is the sum of its parts.
sequence
    The conditionals from which ``sample`` draws a row, one column after another.
owner
    The class to which a mixture component belongs.

In the code for gradients, ``by_x`` is the gradient of the objective with respect to x, and a
function named ``through_x`` backpropagates through x.
"""
