from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from accounts.access import Request
from accounts.middleware import WHO


class SignIn(views.LoginView):
    template_name = "accounts/login.html"
    http_method_names = ["get", "head", "post"]


@method_decorator(login_not_required, name="dispatch")
class SignOut(views.LogoutView):
    template_name = "accounts/logout.html"
    http_method_names = ["get", "head", "post"]

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        response = super().post(request, *args, **kwargs)
        response.delete_cookie(WHO, samesite="Lax")
        return response


class ChangePassword(views.PasswordChangeView):
    template_name = "accounts/password.html"
    http_method_names = ["get", "head", "post"]
    success_url = reverse_lazy("home")

    def form_valid(self, form: PasswordChangeForm) -> HttpResponse:
        response = super().form_valid(form)
        messages.success(self.request, _("Your password is changed."))
        return response


@require_http_methods(["GET", "HEAD", "POST"])
def language(request: Request) -> HttpResponse:
    if request.POST.get("language") not in dict(settings.LANGUAGES):
        return render(request, "accounts/language.html")
    request.user.language = request.POST["language"]
    request.user.save(update_fields=["language"])
    return redirect("record-new")
