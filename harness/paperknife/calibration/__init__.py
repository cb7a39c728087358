"""`paperknife calibrate`: from labelled cases to a judge's threshold."""
