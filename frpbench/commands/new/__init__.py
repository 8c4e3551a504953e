"""`new`: the first files of a model, a dataset or a problem."""
