"""What the user chose, and the steps that follow from it."""
