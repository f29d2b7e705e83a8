"""Make the stock site's tables and data, and print each user's cookies as JSON."""

import json
import sys

import django
from django.apps import apps
from django.core.management import call_command
from django.test import Client

django.setup()
call_command("migrate", verbosity=0)
call_command("migrate", run_syncdb=True, verbosity=0)
users, sources = map(int, sys.argv[1:])
apps.get_model("stock.Kind").objects.create(name="Milk")
for n in range(sources):
    apps.get_model("stock.Farm").objects.create(name=f"Generated farm {n}")
cookies = []
for n in range(users):
    client = Client()
    client.force_login(apps.get_model("auth.User").objects.create(username=f"collector{n}"))
    cookies.append(f"sessionid={client.cookies['sessionid'].value}")
json.dump(cookies, sys.stdout)
