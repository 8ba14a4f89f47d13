"""Who gets into the site, and how failed log-ins are throttled."""

from ipaddress import ip_address
from typing import Any

from axes.handlers.database import AxesDatabaseHandler
from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db.models import QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from unfold.forms import AuthenticationForm
from unfold.sites import UnfoldAdminSite

# An address may fail this many times as often, over all names, as it may for one name.
NAMES_PER_ADDRESS = 10


def _admitted(user: Any) -> bool:
    return user.is_active and (user.is_staff or bool(user.get_all_permissions()))


class LoginForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {"invalid_login": "The username or the password is wrong."}

    def confirm_login_allowed(self, user: Any) -> None:
        if not _admitted(user):
            raise ValidationError("You have no role yet: ask an administrator for one.")

    def get_invalid_login_error(self) -> ValidationError:
        if not getattr(self.request, "axes_locked_out", False):
            return super().get_invalid_login_error()
        minutes = settings.AXES_COOLOFF_TIME.seconds // 60
        return ValidationError(f"Too many failed log-ins: wait {minutes} minutes, or ask an administrator to unlock.")


class Site(UnfoldAdminSite):
    """A role is enough to get in, where Django would also ask for its staff flag."""

    login_form = LoginForm
    index_template = "eudio/home.html"
    index_title = "Home"

    def has_permission(self, request: HttpRequest) -> bool:
        return _admitted(request.user)


def client_address(request: HttpRequest) -> str | None:
    """Behind the proxy, the address that it appended. The entries before that one are the client's own claims."""
    if settings.PUBLIC_URL:
        try:
            forwarded = request.headers.get("X-Forwarded-For", "").rpartition(",")[2]
            return str(ip_address(forwarded.partition("%")[0].strip()))
        except ValueError:
            pass
    return request.META.get("REMOTE_ADDR") or None


def recent_failures() -> QuerySet[AccessAttempt]:
    return AccessAttempt.objects.filter(attempt_time__gte=timezone.now() - settings.AXES_COOLOFF_TIME)


class Throttle(AxesDatabaseHandler):
    """Also stops an address that tries a few passwords on each of many names."""

    def get_failures(self, request: Any, credentials: dict[str, Any] | None = None) -> int:
        here = recent_failures().filter(ip_address=request.axes_ip_address)
        overall = here.aggregate(count=Sum("failures_since_start", default=0))["count"]
        return max(super().get_failures(request, credentials), overall // NAMES_PER_ADDRESS)


def locked_out(request: HttpRequest, login_page: HttpResponse, credentials: Any) -> HttpResponse:
    login_page.status_code = 429
    login_page["Retry-After"] = settings.AXES_COOLOFF_TIME.seconds
    return login_page


def unlock(*, username: str) -> None:
    AccessAttempt.objects.filter(username=username).delete()


def end_access(*, user: Any) -> None:
    """Revokes their tokens and ends their sessions, so that making them active again revives neither."""
    user.tokens.all().delete()
    sessions = Session.objects.filter(expire_date__gt=timezone.now())
    own = [session.pk for session in sessions.iterator() if session.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=own).delete()
