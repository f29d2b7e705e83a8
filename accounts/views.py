from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils import translation
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from accounts.access import Request
from accounts.forms import CodeForm, OwnPasswordForm
from accounts.middleware import WHO, WHO_WAS_SET
from accounts.models import User


def _without_host(context: dict[str, Any]) -> dict[str, Any]:
    """Django's own views give the host as `site_name`, which would hide the name that the site chose."""
    return {name: value for name, value in context.items() if name != "site_name"}


class SignIn(views.LoginView):
    """With a password, or with the code from a QR card."""

    template_name = "accounts/login.html"
    http_method_names = ["get", "head", "post"]

    def setup(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        super().setup(request, *args, **kwargs)
        asked = request.POST.get("language") or request.GET.get("language", "")
        self.language = asked if asked in dict(settings.LANGUAGES) else ""
        if self.language:
            translation.activate(self.language)

    def get_form_class(self) -> Any:
        return CodeForm if "code" in self.request.POST else AuthenticationForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return _without_host(super().get_context_data(chosen_language=self.language, **kwargs))

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        if self.language:  # Or the next page would go back to the one that they could not read.
            user = form.get_user()
            user.language = self.language
            user.save(update_fields=["language"])
        return super().form_valid(form)

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        return self.render_to_response(self.get_context_data(form=form, disabled=self._is_disabled(form)))

    def _is_disabled(self, form: AuthenticationForm) -> bool:
        """Only someone who knows the password is told."""
        typed = form.cleaned_data
        if getattr(self.request, "axes_locked_out", False) or not {"username", "password"} <= typed.keys():
            return False
        user = User.objects.named(typed["username"]).first()
        return bool(user and not user.is_active and user.check_password(typed["password"]))


@method_decorator(login_not_required, name="dispatch")
class SignOut(views.LogoutView):
    template_name = "accounts/logout.html"
    http_method_names = ["get", "head", "post"]

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return _without_host(super().get_context_data(**kwargs))

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        response = super().post(request, *args, **kwargs)
        for cookie in (WHO, WHO_WAS_SET):
            response.delete_cookie(cookie, samesite="Lax")
        return response


class ChangePassword(views.PasswordChangeView):
    form_class = OwnPasswordForm
    template_name = "accounts/password.html"
    http_method_names = ["get", "head", "post"]
    success_url = reverse_lazy("home")

    def form_valid(self, form: OwnPasswordForm) -> HttpResponse:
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
