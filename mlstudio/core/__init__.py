"""The science: arrays in, frozen results out.

The window imports these modules to name steps and to read results, so scikit-learn and SciPy are
imported inside the functions that use them, and results hold only NumPy arrays and plain values.
"""
