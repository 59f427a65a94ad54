"""What the lessons teach, one idea to a file, on plain arrays. `cl.fit` runs through it.

least_squares     the best coefficients of a design matrix (lessons 01 to 03, 08 and 15)
normal_equations  the same by calculus, in symbols (02)
interpolation     the polynomial through every point (04)
validation        errors on held-out points (05)
gauss_newton      linearise, solve, repeat (06)
uncertainty       standard errors and intervals (07)
scores            R², ANOVA, AIC and BIC (03, 08 and 09)
subsets           choosing among predictors (09)
likelihood        counts, and errors in x (14)

The arguments are checked in `inputs/`, and the safeguards are in `solver/`.
"""
