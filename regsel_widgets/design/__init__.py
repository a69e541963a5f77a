"""From a DataFrame to a model frame and its arrays: the one place that validates a table."""
