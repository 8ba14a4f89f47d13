from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from core import rights, tokens
from core.admin import panels
from core.admin.base import ReadOnlyAdmin
from core.admin.operations import operation
from core.admin.panels import Panel
from core.models import Token


@admin.register(Token)
class TokenAdmin(ReadOnlyAdmin):
    list_display = ["token", "user", "created_at", "last_used_at", "revoking"]
    list_select_related = ["user"]
    ordering = ["-id"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return rights.visible_tokens(request.user).order_by(*self.ordering)

    def token(self, token: Token) -> str:
        return str(token)

    @admin.display(description="")
    def revoking(self, token: Token) -> str:
        return panels.anchor(reverse("admin:core_token_revoke", args=[token.id]), "Revoke")

    def panels(self, request: HttpRequest, token: Token) -> list[Panel]:
        line = (token, token.user, token.created_at, token.last_used_at)
        return [Panel("API token", panels.table(["Token", "User", "Made", "Last used"], [line]))]

    @operation(
        "Make a token",
        permission="core.add_token",
        icon="key",
        form=tokens.TokenForm,
        on_list=True,
        main=True,
        explanation="A notebook or script that holds it can do whatever your roles allow.",
    )
    def make(self, request: Any, *, name: str) -> HttpResponse:
        secret = tokens.issue(user=request.user, name=name)
        example = (
            "import pandas as pd\n\n"
            f'token = {{"Authorization": "Token {secret}"}}\n'
            f'pd.read_csv("{request.build_absolute_uri("/api/v1/results/csv/")}", storage_options=token)'
        )
        shown = [
            Panel(
                "Your new token",
                format_html('<code class="eu-secret">{}</code>', secret),
                "Copy it now. Only its hash is stored, so it cannot be shown again.",
            ),
            Panel("In a notebook", panels.preformatted(example)),
        ]
        return self.page(request, "Your new token", panels=shown)

    @operation("Revoke", permission="core.delete_token", icon="key_off", explanation="It stops working at once.")
    def revoke(self, request: HttpRequest, token: Token) -> HttpResponse:
        token.delete()
        messages.success(request, f"Revoked {token}")
        return redirect(panels.list_of(Token))
