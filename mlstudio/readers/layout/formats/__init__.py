"""Known formats. Each is a recogniser that fills in a layout, and says what else it knows."""
