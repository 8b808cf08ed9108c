"""How a result table is declared, written and read."""
