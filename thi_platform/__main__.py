"""`python -m thi_platform` is `thi`."""

from thi_platform.cli.main import main

if __name__ == "__main__":
    main(prog_name="thi")
