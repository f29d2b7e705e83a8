from typing import Any

from django.db import migrations, models

from accounts.folding import fold


def fold_usernames(apps: Any, editor: Any) -> None:
    users = apps.get_model("accounts", "User").objects.using(editor.connection.alias)
    for id, username in list(users.values_list("id", "username")):
        users.filter(id=id).update(folded_username=fold(username))


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]
    operations = [
        migrations.AddField("signinlink", "code_digest", models.CharField(blank=True, max_length=64)),
        migrations.AddField("user", "folded_username", models.TextField(default="", editable=False)),
        migrations.AddIndex("user", models.Index(fields=["folded_username"], name="user_by_folded_name")),
        migrations.RunPython(fold_usernames),
    ]
