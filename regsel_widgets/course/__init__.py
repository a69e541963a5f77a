"""The tutorials, and the exercises in them."""
