"""Pictures of classifiers and regressions on one or two axes."""
