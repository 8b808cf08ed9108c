"""Whether each patch compiles and passes the tests of the human's fix."""
