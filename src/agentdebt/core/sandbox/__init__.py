"""Running a program that is not trusted, sealed and within limits."""
