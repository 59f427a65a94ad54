"""The answer to each exercise, its likely wrong answers, and the hint for each.

An answer is a number, a formula, a tuple of those, or `pick(...)` for letters and names.
"""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Exercise:
    right: Any
    mistakes: dict[Any, str]
    moral: str = ""
    tolerance: float = 1e-6  # relative; wider where a learner will round


def pick(words: str) -> frozenset[str]:
    return frozenset(words.lower().split())


ROUNDED = 0.006

EXERCISES = {
    "00-warm-up": Exercise(
        7,
        {6: "That is 2x. Add the 1.", 8: "Multiply first, and then add."},
        "That is all there is to it.",
    ),
    "00-predict": Exercise(12, {5: "That is the prediction at x = 2. Ask for x = 4."}),
    "00-formula": Exercise(
        "5 - 2*x",
        {
            "5 + 2*x": "That line rises. A falling line has a negative slope.",
            "5*x - 2": "The slope and the intercept are swapped.",
        },
    ),
    "01-residual": Exercise(
        -2,
        {
            2: "Check the sign: a residual is observed minus fitted.",
            7: "That is the fitted value. Take it from the observed y.",
            4: "That is the residual's square.",
        },
        "The point lies below the line.",
    ),
    "01-total": Exercise(
        14,
        {
            2: "These residuals were not squared.",
            6: "Those are absolute values. T adds up squares.",
            4: "Square each residual first, and then add.",
            "14/3": "T is the sum, not the mean.",
        },
    ),
    "01-outlier": Exercise(
        9,
        {
            3: "That is the growth of the residual. T uses its square.",
            32: "That is the difference. Divide to get the factor.",
            36: "That is its new square. Compare it with the old.",
        },
        "That is why one stray point pulls so hard.",
    ),
    "01-hubble": Exercise(
        640.454,
        {681.24: "You have left out the intercept.", 722.02: "The intercept is negative."},
        tolerance=ROUNDED,
    ),
    "02-derivative": Exercise(
        "-2*x*(y - a*x)",
        {
            "2*x*(y - a*x)": "Check the sign: the bracket's derivative is −x.",
            "2*(y - a*x)": "The chain rule also needs the derivative of the bracket.",
            "-2*(y - a*x)": "The bracket's derivative is −x, not −1.",
            "-2*a*(y - a*x)": "That is the derivative with respect to x. Here a is the variable.",
        },
    ),
    "02-origin": Exercise(
        "S_xy/S_xx",
        {
            "S_y/S_x": "That makes the residuals sum to zero, but here each is weighted by its x.",
            "S_xx/S_xy": "That is upside down.",
            "S_xy/S_x^2": "Σx² is the sum of the squares, Sxx, not the square of the sum.",
        },
    ),
    "02-linear": Exercise(
        pick("A C"),
        {
            pick("A"): "One more. A function of x alone, however curved, is just a known number.",
            pick("C"): "One more. A power of x is just a known number.",
            pick("A B C"): "In B, b sits inside the sine.",
            pick("A C D"): "In D, b sits in the denominator.",
        },
        "Only the way that the parameters enter matters.",
    ),
    "02-mistake": Exercise(
        pick("B"),
        {
            pick("A"): "That is the definition of T, and it is sound.",
            pick("C"): "That is the first normal equation, and it is true.",
        },
        "It needs a minus sign.",
    ),
    "03-sums": Exercise(
        (6, 12, 14, 23),
        {
            (6, 12, 36, 23): "Σx² squares first and adds afterwards. You squared the sum.",
            (6, 12, 14, 72): "Σxy multiplies within each row, and then adds.",
            (6, 12, 23, 14): "The last two are swapped.",
        },
    ),
    "03-solve": Exercise(
        (1, 1.5),
        {
            (1.5, 1): "Those are swapped: a is the slope, and b the intercept.",
            ("43/34", "15/17"): "There are four points this time, so n = 4.",
            (1, 1): "The slope is right. Put it back into the first equation to find b.",
        },
    ),
    "03-mae": Exercise(
        0.5,
        {
            0: "The residuals cancelled. MAE takes absolute values first.",
            2: "That is the sum. Divide by the number of points.",
            0.25: "That is the mean of the squares. MAE does not square.",
            1: "That is the SSE.",
        },
    ),
    "03-r2": Exercise(
        "5/6",
        {
            83.33: "Give it as a fraction of 1.",
            "1/6": "That is SSE/SST, the share left unexplained.",
            "41/42": "SST measures each y from the mean, not from zero.",
        },
        tolerance=ROUNDED,
    ),
    "04-degree": Exercise(
        7,
        {
            8: "Degree 8 has nine coefficients, one more than you need.",
            9: "Fewer. Two points need only degree 1.",
        },
    ),
    "04-lagrange": Exercise(
        "2*x^2 + 1",
        {
            "4*x + 1": "That line misses the middle point.",
            "3^x": "That passes through all three, but it is not a parabola.",
            "4*x + 1/3": "That is the best line. We want a curve through all three.",
        },
    ),
    "04-difference": Exercise(
        2.2,
        {
            4.4: "The outer values are 2h apart, not h.",
            2.6: "That is the forward difference. Use the values on both sides.",
            1.8: "That is the backward difference. Use the values on both sides.",
            1.1: "The step h is half a second.",
            1.6: "That is the second derivative: the acceleration.",
        },
    ),
    "04-choose": Exercise(
        pick("A C"),
        {
            pick("A"): "One more. An animator's key frames are exactly where they should be.",
            pick("C"): "One more. A ten-digit table has almost no noise.",
            pick("A B C"): "Ruler readings have errors, and an interpolant would copy them.",
            pick("B"): "That is the one with noise, which needs a best fit.",
        },
    ),
    "05-parameters": Exercise(
        7,
        {
            6: "Do not forget the constant, b₀.",
            5: "There are more parameters than the degree, not fewer.",
        },
    ),
    "05-rms": Exercise(
        3,
        {
            9: "That is the mean square. Take its root.",
            2.5: "That is the MAE. Square the misses first.",
            -0.5: "These misses were not squared.",
            6: "Take the mean of the squares, not their sum.",
        },
    ),
    "05-pick": Exercise(
        2,
        {
            9: "That has the lowest training error, as the highest degree always does.",
            4: "Degree 4 has a held-out error of 7. If you meant the error 4, give its degree.",
            1: "Simple is good, but another degree predicts better.",
        },
    ),
    "05-cure": Exercise(
        pick("B"),
        {
            pick("A"): "More points cure variance. An arch in the residuals is bias.",
            pick("C"): "The line is already too stiff.",
        },
    ),
    "06-jacobian": Exercise(
        "-A*x*exp(-k*x)",
        {
            "A*x*exp(-k*x)": "Check the sign of the exponent's derivative.",
            "-A*k*exp(-k*x)": "That is the derivative with respect to x, not k.",
            "exp(-k*x)": "That is the column for A.",
            "-x*exp(-k*x)": "The factor A stays.",
        },
    ),
    "06-step": Exercise(
        1.4,
        {
            -1.4: "Residuals are observed minus fitted, and the step is added.",
            2: "Use the residuals y − 1, not y itself.",
            7: "Divide by ΣJ².",
            "ln(2)": "That is where it ends up. We want k after just one step.",
        },
        tolerance=0.005,
    ),
    "06-valley": Exercise(
        pick("B"),
        {
            pick("A"): "It sees only the ground nearby. There may be a deeper valley.",
            pick("C"): "A poor model has a best fit too. Only the residuals can tell you.",
        },
    ),
    "06-ceiling": Exercise(
        185.69, {499.2: "That uses every census. Stop at 1940."}, tolerance=ROUNDED
    ),
    "07-noise": Exercise(
        2,
        {
            4: "That is s², the MSE. Take its root.",
            "sqrt(3)": "Divide by n − p, not by n.",
            "sqrt(3.6)": "A parabola has three parameters.",
        },
        tolerance=ROUNDED,
    ),
    "07-more": Exercise(
        180,
        {
            60: "The error falls as the square root of n, so three times is not enough.",
            9: "That is the factor. How many points does it make?",
            160: "That is how many more. Give the total.",
        },
        "Precision is expensive.",
    ),
    "07-band": Exercise(
        (7.11600770308, 10.4839922969),
        {
            (
                7.58121585534,
                10.0187841447,
            ): "That is for the true line. A new measurement has its own noise too."
        },
        tolerance=ROUNDED,
    ),
    "07-chi2": Exercise(
        pick("B"),
        {
            pick("A"): "χ² should be near n − p. This is too good to be true.",
            pick("C"): "Small error bars would make χ² large.",
        },
    ),
    "08-shape": Exercise(
        (4, 4),
        {
            (3, 3): "The intercept has a column too.",
            (50, 4): "That is X itself.",
            (50, 50): "That is X times Xᵀ, the other way round.",
        },
    ),
    "08-predict": Exercise(
        46.4536, {110.796: "You have left out the intercept."}, tolerance=ROUNDED
    ),
    "08-units": Exercise(
        1.6520929109927 * 1.8,
        {
            1.6520929109927
            / 1.8: "A Celsius degree is the larger step, so it has the larger effect.",
            1.6520929109927: "That is for each °F.",
        },
        "The air is the same; only the number has changed.",
        ROUNDED,
    ),
    "08-anova": Exercise(
        (0.8, 2),
        {
            (0.2, 2): "0.2 is the share left unexplained.",
            (0.6, 2): "Both predictors count towards R².",
            (0.8, 20): "The MSE is the SSE over its degrees of freedom.",
            (0.75, 2): "SST includes the residuals' sum of squares.",
        },
    ),
    "09-count": Exercise(
        1024,
        {
            1023: "Count the model with no predictors too.",
            100: "It is 2 to the power 10, not 10 squared.",
            3628800: "The order of the predictors does not matter.",
        },
    ),
    "09-mse": Exercise(
        (5, 5.5),
        {
            (4.5, "44/9"): "Count the intercept among the parameters.",
            (3.75, "44/12"): "Divide by n − p, not by n.",
            (5, "44/9"): "The new predictor uses up a degree of freedom.",
        },
        "SSE fell, and the MSE rose.",
        ROUNDED,
    ),
    "09-bic": Exercise(
        pick("x1 x2"),
        {
            pick("x1 x2 x4"): "That has the lowest MSE. BIC charges more for a parameter.",
            pick("x1 x2 x3 x4"): "That has the highest R².",
        },
    ),
    "09-leak": Exercise(
        pick("B"),
        {
            pick("A"): "Collecting many readings is fine.",
            pick("C"): "That step was inside the folds. By then the damage was done.",
        },
    ),
    "10-ridge": Exercise(
        2,
        {
            3: "The left side is (n + nα)b.",
            4: "Subtracting α is what the lasso does. Ridge divides.",
            6: "That is with no penalty.",
        },
    ),
    "10-lasso": Exercise(
        pick("x1 x2 x4"),
        {
            pick("x1 x2 x3 x4"): "That would be ridge. The lasso has dropped one.",
            pick("x3"): "That is the one that it dropped. Name those that are left.",
        },
        "They are the three that lesson 09 chose.",
    ),
    "10-odds": Exercise(
        0.75271,
        {
            1.1131: "Those are the log odds. Pass them through the sigmoid.",
            3.0439: "Those are the odds. The probability is odds / (1 + odds).",
            0.24729: "That is the chance of no distress.",
            75.271: "Give it as a fraction of 1.",
        },
        tolerance=0.008,
    ),
    "10-method": Exercise(
        pick("B"),
        {
            pick("A"): "There the predictor is yes or no, but the response is a quantity.",
            pick("C"): "The shape is right, but a population is a quantity. That is lesson 06.",
        },
    ),
    "11-errors": Exercise(
        (-0.5, 3),
        {
            (-0.5, 0.5): "Take absolute values before averaging, not after.",
            (3, -0.5): "Those are swapped.",
            (-2, 12): "Those are sums. Divide by the count.",
        },
    ),
    "11-room": Exercise(
        0.17001,
        {0.18999: "That is the kitchen. Use T2 and RH_2.", 17.001: "Give it as a fraction of 1."},
        tolerance=0.02,
    ),
    "11-verdict": Exercise(
        pick("B"),
        {
            pick("A"): "They may be quite right for rows that we did not try.",
            pick("C"): "Those rows give a similar figure, but so do many others.",
        },
    ),
    "12-read": Exercise(
        0.6,
        {
            0.5: "That is the intercept.",
            1.2: "The readings are two seconds apart.",
            "5/3": "x and y are swapped.",
        },
    ),
    "12-agree": Exercise(
        0.68,
        {
            -0.68: "Give its size, without the sign.",
            0.033: "That is the difference in m/s². Divide it by the standard error.",
        },
        "The two agree.",
        0.13,
    ),
    "12-outlier": Exercise(
        pick("C"),
        {
            pick("A"): "It might be the most interesting point of all, and no reader would know.",
            pick("B"): "That is overfitting: the whole curve would suffer for one point.",
        },
    ),
}
