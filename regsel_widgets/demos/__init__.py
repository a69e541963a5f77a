"""The teaching demos. Each has a folder, with its simulation, its page and its widget."""
