"""The reviewer behind GitHub's webhook."""
