"""The background service that `thi up` starts, and its health."""
