"""Release metrics from the tables of SQuaD, the Software Quality Dataset."""
