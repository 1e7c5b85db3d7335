"""The `thi` command."""
