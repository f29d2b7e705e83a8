from django.contrib import messages
from django.db.models import Count, Max, Min, Q
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.access import Request, admins_only, operators_only
from accounts.models import User
from ops_console import filters
from ops_console.views import lists
from records.guard.answers import Invalid
from records.history.events import Act
from records.models import Channel, Dispute, Phone, Restoration, Token
from records.phones import contact, rescue_files
from records.site.restores import in_force, review_access
from records.web import actions, pages

RESTORES_ON_A_PAGE = 3  # Each may have a line for every collector.


@require_safe
@operators_only
def index(request: Request) -> HttpResponse:
    listed = (
        Phone.objects.filter(retired=False).select_related("user").order_by("user__username", "-last_contact")
    )
    page = lists.numbered(request, listed, lists.PEOPLE)
    return render(request, "ops/phones.html", {"numbered": page})


@require_POST
@operators_only
def retire(request: Request, id: int) -> HttpResponse:
    contact.retire(get_object_or_404(Phone, id=id), Act(request.user, timezone.now()))
    return pages.see_other(request, reverse("ops-phones"))


@pages.takes_a_file
@require_http_methods(["GET", "HEAD", "POST"])
@operators_only
def rescue(request: Request) -> HttpResponse:
    if request.method != "POST":
        return render(request, "ops/rescue.html")
    person = request.POST.get("person", "")
    try:
        owner, counts = rescue_files.rescue(
            pages.upload(request).read(), operator=request.user, now=timezone.now(), assign_to=person
        )
    except Invalid as error:
        if isinstance(error, rescue_files.Ownerless) and error.likely:
            person = error.likely.username
        asking = person or isinstance(error, rescue_files.Ownerless)
        people = [] if filters.too_many_to_offer() else User.objects.who_may_collect()
        context = {"errors": error.errors, "person": person, "asking": asking, "people": people}
        return render(request, "ops/rescue.html", context, status=422)
    said = _("Entries from %(owner)s: %(known)s already here, %(held)s held for review.")
    messages.success(request, said % {"owner": owner.label, "known": counts["known"], "held": counts["held"]})
    if counts["failed"]:
        said = _("Not imported: %(failed)s. Decide some of these disputes, then import the file again.")
        messages.warning(request, said % counts)
    if counts["photos"]:
        messages.success(request, _("Photos from the file that are now here: %(photos)s.") % counts)
    if counts["photos_failed"]:
        said = _("Photos that were not kept: %(photos_failed)s. The phone still has them.")
        messages.warning(request, said % counts)
    return pages.see_other(request, reverse("ops-disputes", query={"collector": owner.username}))


@require_http_methods(["GET", "HEAD", "POST"])
@operators_only
def restores(request: Request) -> HttpResponseBase:
    if request.method == "POST":
        return _access_reviewed(request)
    sent_again = Token.objects.filter(channel__in=[Channel.RECOVERED, Channel.RESCUE])
    newest_first = Restoration.objects.order_by("-lost_until")
    rows, page = [], lists.numbered(request, newest_first, RESTORES_ON_A_PAGE)
    for lost in page:
        following = newest_first.filter(lost_until__gt=lost.lost_until).last()
        until = following.lost_until if following else timezone.now()
        theirs = sent_again.filter(spent_at__range=(lost.lost_until, until)).values("user")
        counts = theirs.annotate(
            records=Count("id", filter=Q(record__isnull=False) | Q(dispute__result__isnull=False)),
            held=Count("id", filter=Q(dispute__state=Dispute.State.OPEN)),
        ).order_by("user__username")
        people = User.objects.in_bulk([each["user"] for each in counts])
        rows.append((lost, [{**each, "user": people[each["user"]]} for each in counts]))
    # One that has not been heard from since may still have something to send again.
    silent = (
        Phone.objects.filter(retired=False, last_contact__lt=newest_first[0].lost_until)
        if rows
        else Phone.objects.none()
    )
    doubts = Restoration.objects.filter(carryover__access_in_doubt=True)
    context = {
        "rows": rows,
        "replaced": newest_first.exclude(id__in=in_force()),
        "numbered": page,
        "phones": silent.select_related("user"),
        "doubt": doubts.aggregate(since=Min("lost_from"), last=Max("id")),
    }
    return render(request, "ops/restores.html", context)


@admins_only
def _access_reviewed(request: Request) -> HttpResponse:
    review_access(actions.number(request.POST.get("after")), Act(request.user, timezone.now()))
    return pages.see_other(request, reverse("ops-restores"))
