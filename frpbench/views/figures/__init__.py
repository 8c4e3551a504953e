"""Every figure, and the data from which it is drawn. To add a figure, see `gallery`."""
