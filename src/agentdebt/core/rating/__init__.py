"""Rating by people: their pages and sheets, their agreement, and each item's final label."""
