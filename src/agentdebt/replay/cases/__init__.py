"""Cases: a task with the human's patch and one model's, read from the results for people to see."""
