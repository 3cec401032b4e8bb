"""One module for each view. A view draws the latest review and asks the desk for changes."""
