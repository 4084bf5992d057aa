"""What each column is for, and which samples belong together, where the user has not said."""
