// Django's admin, judged by its database.

import { fromPython, run, serve } from "./install.js";

const PASSWORD = "tide-and-river-42";

export async function start(rig, dir) {
  const python = fromPython("python");
  const manage = (...args) => run(dir, python, "manage.py", ...args);
  const shell = (code) => manage("shell", "--verbosity", "0", "--command", code).trim();
  const models = "from django.contrib.auth.models import *;";
  run(dir, fromPython("django-admin"), "startproject", "shop", ".");
  manage("migrate");
  shell(`${models} User.objects.create_superuser("admin", "", "${PASSWORD}")
for name in ["guest1", "guest2", "keeper", "clerk"]: User.objects.create(username=name)`);
  const origin = await serve(rig, dir, (port) => [python, "manage.py", "runserver", "--noreload", `127.0.0.1:${port}`]);
  const query = (values) => () => shell(`${models} print(*${values})`);
  const admin = `${origin}/admin`;

  return {
    async "log in and add a user"(hands) {
      await hands.open(`${admin}/auth/user/add/`);
      await hands.type(/^textbox "Username/, "admin");
      await hands.type(/^textbox "Password/, PASSWORD, true);
      await hands.type(/^textbox "Username/, "newcomer");
      await hands.type(/^textbox "Password:?"/, PASSWORD);
      await hands.type(/^textbox "Password confirmation/, PASSWORD);
      await hands.click("Save");
      return [
        query(`[user.check_password("${PASSWORD}") for user in User.objects.filter(username="newcomer")]`),
        "True",
      ];
    },
    async "give a new group two permissions"(hands) {
      await hands.open(`${admin}/auth/group/add/`);
      await hands.type(/^textbox "Name/, "Editors");
      const options = ["change", "view"].map((verb) => `Authentication and Authorization | user | Can ${verb} user`);
      await hands.select(/^(listbox|combobox) "Available permissions/, ...options);
      await hands.click("Choose selected permissions");
      await hands.click("Save");
      return [
        query(`Permission.objects.filter(group__name="Editors").values_list("codename", flat=True)`),
        "change_user view_user",
      ];
    },
    async "search, and delete what is found"(hands) {
      await hands.open(`${admin}/auth/user/`);
      await hands.type(/^textbox "Search/, "guest", true);
      await hands.click(/^checkbox "Select all objects/);
      await hands.select(/^combobox "Action/, "Delete selected users");
      await hands.click("Go");
      await hands.click(/^button "Yes, I.m sure/);
      return [query(`User.objects.filter(username__regex="guest|keeper")`), "keeper"];
    },
    async "make a user staff, with a date of joining"(hands) {
      await hands.open(`${admin}/auth/user/`);
      await hands.click(/^link "clerk"/);
      await hands.click(/^checkbox "Staff status/);
      await hands.type({ last: /^textbox.*"\d{4}-\d\d-\d\d"/ }, "2024-02-29");
      await hands.click("Save");
      return [
        query(`User.objects.values_list("is_staff", "date_joined__date").get(username="clerk")`),
        "True 2024-02-29",
      ];
    },
  };
}
