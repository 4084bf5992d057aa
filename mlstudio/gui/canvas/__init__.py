"""Draws figure descriptions with pyqtgraph and reports gestures."""
