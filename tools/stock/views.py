from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, render
from django.urls import path

from tools.stock.models import Collection


class Form(forms.ModelForm):
    class Meta:
        model = Collection
        fields = ["type", "source", "quantity", "note"]


@login_required
def new(request: HttpRequest) -> HttpResponse:
    form = Form(request.POST or None)
    if not form.is_valid():
        return render(request, "form", {"form": form})
    form.instance.collector = request.user
    return HttpResponseRedirect(f"/records/{form.save().id}/", status=303)


@login_required
def receipt(request: HttpRequest, id: int) -> HttpResponse:
    own = Collection._default_manager.filter(collector=request.user).select_related("type", "source")
    return render(request, "receipt", {"it": get_object_or_404(own, id=id)})


urlpatterns = [
    path("records/", new),
    path("records/new/", new),
    path("records/<int:id>/", receipt),
    path("healthz", lambda request: HttpResponse("ok")),
]
