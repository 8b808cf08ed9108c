"""People label items: their pages and sheets, their agreement, and the label that stands."""
