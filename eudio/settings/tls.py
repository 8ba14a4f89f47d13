"""Serving behind a reverse proxy that ends TLS, which `EUDIO_URL` switches on."""

import os
import re

from core.errors import Refusal

PUBLIC_URL = os.environ.get("EUDIO_URL", "").lower().removesuffix("/").removesuffix(":443")
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]

if PUBLIC_URL:
    if not (_address := re.fullmatch(r"https://(([a-z0-9][a-z0-9.-]*|\[[0-9a-f:]+\])(:\d+)?)", PUBLIC_URL)):
        raise Refusal("EUDIO_URL must be an https address without a path, such as https://eudio.example.org.")
    ALLOWED_HOSTS.append(_address[2])
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = _address[1]
    # A monitor on the machine itself asks without the proxy.
    SECURE_REDIRECT_EXEMPT = ["^health/$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
