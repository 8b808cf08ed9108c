"""From a history to tasks: links, releases and the human's patch."""
