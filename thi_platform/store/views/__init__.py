"""The public views in schema `thi`, one module a subject. Each module lists its own in VIEWS."""
