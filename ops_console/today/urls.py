from django.urls import path

from ops_console.today import day, sheet

urlpatterns = [
    path("today/", day.index, name="ops-today"),
    path("records/sheet/", sheet.enter, name="ops-sheet"),
]
