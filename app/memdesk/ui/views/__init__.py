"""One module for each view. A view draws the latest scan and asks the controller for changes."""
