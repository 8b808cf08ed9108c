"""Compiling and testing Java with javac and the test frameworks, as Maven describes it."""
