import hashlib
import secrets

from django.contrib.auth.models import User

from core.models import Token


def issue(*, user: User) -> str:
    secret = secrets.token_hex(20)
    Token.objects.create(user=user, start=secret[:6], sha256=_hash(secret))
    return secret


def find(secret: str) -> Token | None:
    return Token.objects.select_related("user").filter(sha256=_hash(secret), user__is_active=True).first()


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
