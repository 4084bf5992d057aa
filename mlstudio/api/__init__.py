"""What `import mlstudio` offers. docs/api.md describes it."""
