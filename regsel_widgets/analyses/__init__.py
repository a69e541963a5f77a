"""The public analyses: each is a function, and the Result that it gives."""
