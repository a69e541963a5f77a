"""What the user chose, as plain data, and the background work that follows from it."""
