"""The scopes of results: which roles of files each one counts."""

SCOPES = {
    "all": ("production", "test"),
    "production": ("production",),
    "with_scratch": ("production", "test", "scratch"),
}
