"""What to do and when: tasks, the probability of failure, money at risk and the replacement plan."""
