"""The parts of every study's report: tables, figures and macros, for a page and a paper."""
