"""Who may call the API."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request

from core import tokens


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate(self, request: Request) -> Any:
        found = super().authenticate(request)
        if found is None and authentication.get_authorization_header(request).strip():
            # Otherwise the browser's log-in would answer, and a wrong header would seem to work.
            raise exceptions.AuthenticationFailed("The header must read `Authorization: Token …`.")
        return found

    def authenticate_credentials(self, key: str) -> tuple[Any, Any]:
        token = tokens.use(key)
        if token is None:
            raise exceptions.AuthenticationFailed("The token is not valid.")
        return token.user, token


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "apiKey", "in": "header", "name": "Authorization", "description": "`Token` and your token."}


class ModelPermissions(permissions.DjangoModelPermissions):
    """The admin's permissions, reading included. An action may name the one it needs as `permission`."""

    perms_map = {
        **permissions.DjangoModelPermissions.perms_map,
        **{method: ["%(app_label)s.view_%(model_name)s"] for method in permissions.SAFE_METHODS},
    }

    def has_permission(self, request: Request, view: Any) -> bool:
        if needed := getattr(view, "permission", None):
            return request.user.has_perm(needed)
        return super().has_permission(request, view)
