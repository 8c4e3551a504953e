"""The topics of an explanation, in the order in which they are printed."""

TOPICS = {
    "importance": "the rise in held-out MAPE, in points, when an input is shuffled",
    "garson": "each input's share of a network's weights, in per cent",
    "shap": "what each input adds to the mean prediction",
    "errors": "held-out scores in each range of each input, with every test weighing the same",
    "curves": "predictions as one input is swept, at several values of a second",
    "parameters": "the parameters of the fit on all tests",
    "constants": "a calibrated equation's constants, with 95% intervals from resampling studies",
    "tuning": "a tuned learner's trials, with the RMS of ln(predicted/measured) on inner folds",
    "sweep": "scores at each value of one parameter",
    "weights": "a network's scaling and weights",
    "formula": "a network, a symbolic or linear model or an equation, written out",
}
