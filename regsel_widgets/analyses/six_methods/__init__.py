"""Shi's six methods, and the two rules that choose among them."""
