// Who can sign in. Only an admin has this page.

const ROLES_ABOUT = "A viewer reads, an engineer acts, and an admin has Dagster and this page too.";

function showLink({ link: secret }) {
  if (!secret) return;
  const url = new URL(`welcome?link=${secret}`, location.href).href;
  const dialog = openDialog("Pass this link on",
    input("It sets the password. It works once, and is not shown again.", "link", { value: url, readonly: true, onfocus: (event) => event.target.select() }),
    buttons(button("Close", () => dialog.close())));
}

function accountForm(how, title, account, about) {
  const roles = data.live.roles.map((role) => [role, role]);
  openForm({
    title, about, submit: "Confirm", action: "account", then: showLink,
    controls: [
      how === "add" && input("Name", "name", { required: true }, "What they record carries this name."),
      ["add", "role"].includes(how) && choice("Role", "role", roles, { value: account?.role ?? "engineer", hint: ROLES_ABOUT }),
    ],
    fieldsOf: (typed) => ({ name: account?.name, ...typed, how }),
  });
}

if (data.live.role === "admin") {
  PAGES.accounts = {
    title: "Accounts",
    render: async () => [
      heading("Accounts", ROLES_ABOUT, button("Add an account", () => accountForm("add", "Add an account"), { class: "primary" })),
      html("div", { id: "list" }, table([
        plain("Name", (account) => html("b", {}, account.name), "unit"), plain("Role", (account) => tag(account.role)),
        plain("Added", (account) => account.added_on, "date"), plain("Password", (account) => (account.has_password ? "set" : faint("none"))),
        plain("Token until", (account) => account.token_until, "date"),
        controls((account) => account.name !== data.live.name && [
          button("Change role", () => accountForm("role", `Change the role of ${account.name}`, account)),
          button("Reset password", () => accountForm("reset", `Reset the password of ${account.name}`, account, "It ends their sign-ins and their token.")),
          button("Remove", () => accountForm("remove", `Remove ${account.name}`, account, "They are signed out at once. What they recorded stays.")),
        ]),
      ], await read("accounts"))),
    ],
  };
}
