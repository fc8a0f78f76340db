"""Pages, plots and queries over saved results."""
