from django.urls import path

from ops_console.rounds import editor, imports, loans, paper

urlpatterns = [
    path("", editor.index, name="ops-rounds"),
    path("new/", editor.new, name="ops-round-new"),
    path("sources/", editor.matches, name="ops-round-sources"),
    path("import/", imports.upload, name="ops-rounds-upload"),
    path("import/<slug:id>/", imports.preview, name="ops-rounds-import"),
    path("<int:id>/", editor.detail, name="ops-round"),
    path("<int:id>/lend/", loans.lend, name="ops-round-lend"),
    path("<int:id>/paper/", paper.sheet, name="ops-round-paper"),
]
