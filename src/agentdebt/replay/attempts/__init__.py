"""Live attempts, which the workflow's own agents make.

Every attempt imports this package, so it must not import pandas, which is slow to load.
"""
