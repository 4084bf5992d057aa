"""The windows of the Help menu. They are imported when first opened."""
