"""What ML Studio says of itself: the manual and the third-party notices."""
