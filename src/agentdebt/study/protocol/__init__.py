"""What a study is set to do, as it was frozen and as it is now."""
