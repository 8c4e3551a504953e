"""The only metrics that the harness knows by name. A plugin defines them, like any other."""

MAPE = "mape"  # has intervals and ties, and is the error that advice quotes
CORRELATION = "r"
RATIO_MEAN = "ratio-mean"
UNCONSERVATIVE = "unconservative"
FRACTILE = "fractile-5"  # tables take it from the account of errors, which weighs studies and heeds validity
# The two are opposite ways up, and the header of a CSV file cannot say so.
WHICH_RATIOS = f"{RATIO_MEAN} is of predicted/measured; {FRACTILE} is of measured/predicted"

RANK_BY = (CORRELATION, MAPE, "rmse", "ns", "a20", "ia")
SHOWN = (*RANK_BY, "dw")
OF_A_SWEEP = (MAPE, "rmse", CORRELATION, "ns")
TWO_DECIMALS = ("a20", "dw")  # a third would be noise
SAFETY = {
    RATIO_MEAN: "Mean predicted/measured",
    UNCONSERVATIVE: "Share overpredicted",
    FRACTILE: "5% fractile of measured/predicted",
}
