import hashlib
import secrets
from datetime import timedelta

from django import forms
from django.contrib.auth.models import User
from django.utils import timezone

from core.errors import Refusal
from core.models import Token

# Finer than this, every request would write.
USE_NOTED_EVERY = timedelta(minutes=10)


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, required=False, help_text="Where it will be used, such as 'laptop'.")


def issue(*, user: User, name: str = "") -> str:
    if not user.is_active:
        raise Refusal(f"The user '{user}' is not active.")
    secret = secrets.token_hex(20)
    Token.objects.create(user=user, name=name, start=secret[:6], sha256=_hash(secret))
    return secret


def use(secret: str) -> Token | None:
    token = Token.objects.select_related("user").filter(sha256=_hash(secret), user__is_active=True).first()
    if token and (token.last_used_at is None or timezone.now() - token.last_used_at > USE_NOTED_EVERY):
        Token.objects.filter(id=token.id).update(last_used_at=timezone.now())
    return token


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
