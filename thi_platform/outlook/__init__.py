"""The forecast of gas faults, and of the paper's remaining years."""
