"""What every study's report is made of: tables, figures and macros for a page and a paper."""
