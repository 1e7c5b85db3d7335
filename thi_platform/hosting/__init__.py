"""The private database server, dumps, and the supervisor with its processes."""
