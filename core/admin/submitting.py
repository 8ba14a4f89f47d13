"""Acts on a posted form once, in one transaction."""

import hashlib
import json
import secrets
from collections.abc import Callable
from datetime import timedelta

from django.contrib import messages
from django.db import Error, transaction
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone

from core import editing
from core.errors import Refusal
from core.models import Receipt

KEPT_FOR = timedelta(days=30)


def ticket() -> str:
    """Each form that is shown carries a new one, in a hidden field named `ticket`."""
    return secrets.token_hex(16)


def once(request: HttpRequest, act: Callable[[], HttpResponseBase], otherwise: str) -> HttpResponseBase:
    """The same values under the same ticket again only lead to where the first led, or else to `otherwise`.

    A form that is refused leaves no receipt, and one that is sent again with other values is a new one.
    """
    try:
        with transaction.atomic():
            if "ticket" not in request.POST:
                return act()
            # A second request waits here until the first has committed.
            receipt, is_first = Receipt.objects.get_or_create(key=_key(request))
            if not is_first:
                messages.info(request, "That form was sent twice, and acted on once.")
                return redirect(receipt.address)
            response = act()
            receipt.address = response.get("Location") or otherwise
            receipt.save()
    except Error as error:
        if editing.is_collision(error):
            raise Refusal(editing.COLLIDED) from error
        raise
    Receipt.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
    return response


def _key(request: HttpRequest) -> str:
    values = sorted(item for item in request.POST.lists() if item[0] != "csrfmiddlewaretoken")
    files = [(file.name, file.size) for _, several in request.FILES.lists() for file in several]
    return hashlib.sha256(json.dumps([request.path, values, files]).encode()).hexdigest()
