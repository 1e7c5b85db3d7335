"""`thi users`."""

import sys

import click

from thi_platform.cli.demo_home import demo_option
from thi_platform.cli.terminal import printable, table
from thi_platform.domain.accounts import Role
from thi_platform.hosting.control import Service
from thi_platform.hosting.database import connect
from thi_platform.settings import Settings, load_settings
from thi_platform.store.accounts import list_accounts
from thi_platform.workflows import accounts

_ROLE = click.Choice([str(role) for role in Role])
_name = click.argument("name")


@click.group()
@demo_option
def users() -> None:
    """Accounts for the workbench. A viewer reads, an engineer acts, and an admin has Dagster and the accounts too."""


@users.command()
@_name
@click.option("--role", type=_ROLE, default=str(Role.ENGINEER), show_default=True)
@click.option("--password-stdin", is_flag=True, help="Read the password from standard input, and print no link.")
def add(name: str, role: str, password_stdin: bool) -> None:
    """Add an account, and print the link at which its owner chooses a password."""
    settings = load_settings()
    password = sys.stdin.readline().rstrip("\r\n") if password_stdin else None
    secret = accounts.add_account(settings, name, Role(role), password)
    click.echo(f"Added {printable(name)} as {role}.")
    if secret:
        _print_link(settings, secret)


def _print_link(settings: Settings, secret: str) -> None:
    click.echo(f"This link sets the password. It works once, for {accounts.LINK_DAYS} days, while thi is up:")
    click.echo(Service(settings).link(secret))


@users.command("list")
def list_() -> None:
    """List the accounts."""
    with connect(load_settings()) as db:
        found = list_accounts(db)
    if not found:
        click.echo("There are no accounts. `thi users add NAME --role admin` makes the first.")
        return
    table(
        ("Name", "Role", "Added", "Password", "Token until"),
        (
            (a["name"], a["role"], a["added_on"], "set" if a["has_password"] else "none", a["token_until"])
            for a in found
        ),
    )


@users.command()
@_name
def remove(name: str) -> None:
    """Remove an account, and sign it out everywhere. What it recorded stays, under its name."""
    accounts.remove_account(load_settings(), name)
    click.echo(f"Removed {printable(name)}.")


@users.command("role")
@_name
@click.argument("role", type=_ROLE)
def change_role(name: str, role: str) -> None:
    """Give an account another role, at once."""
    accounts.change_role(load_settings(), name, Role(role))
    click.echo(f"{printable(name)} is now {role}.")


@users.command()
@_name
def reset(name: str) -> None:
    """End an account's password, sign-ins and token, and print a link for a new password."""
    settings = load_settings()
    _print_link(settings, accounts.reset_password(settings, name))


@users.command()
@_name
@click.option("--days", default=365, show_default=True, type=click.IntRange(1, 3650), help="How long it lasts.")
def token(name: str, days: int) -> None:
    """Print a token for a script to send as `Authorization: Bearer TOKEN`. It ends the account's last one."""
    click.echo(accounts.issue_token(load_settings(), name, days))
