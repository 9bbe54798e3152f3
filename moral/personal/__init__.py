"""The queue of personal models. The training itself is in training/, which this side never imports."""
