"""The ways to search the subsets: exactly, by scoring, by steps and by pruning."""
